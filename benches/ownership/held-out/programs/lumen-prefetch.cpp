#include <cstdio>
#include <lumen.h>

int main() {
    auto scene = lumen::Scene::make();
    scene->prefetch();
    std::printf("%d\n", scene->lights);
}
