#include <cstdio>
#include <lumen.h>

int main() {
    lumen::Scene::make()->render([](int tile) {
        auto *label = new std::string("the tile with the number " + std::to_string(tile));
        std::puts(label->c_str());
#ifdef MENDED
        delete label;
#endif
    });
}
