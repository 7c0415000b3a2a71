#include <cstdio>
#include <lumen.h>
#include <vector>

static void play() {
    std::vector<lumen::Scene *> scenes;
    for (int act = 0; act < 3; act++) scenes.push_back(lumen::Scene::make().release());
    std::printf("%d\n", scenes[0]->lights + lumen::Scene::makeLit()->lights);
#ifdef MENDED
    for (lumen::Scene *scene : scenes) delete scene;
#endif
}

int main() { play(); }
