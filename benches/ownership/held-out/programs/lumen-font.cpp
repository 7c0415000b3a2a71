#include <cstdio>
#include <lumen.h>

int main() {
    for (const char *family : {"Serif", "Mono"}) {
        lumen::Font font(family);
        std::printf("%d\n", font.height());
    }
}
