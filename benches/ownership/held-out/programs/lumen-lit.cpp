#include <cstdio>
#include <lumen.h>

int main() {
    auto day = lumen::Scene::makeLit();
    auto night = lumen::Scene::makeLit();
    std::printf("%d\n", day->lights + night->lights);
}
