#include <heron.h>
#include <iostream>

static void drive(const char *name) {
    heron::Engine *engine = heron::Engine::initialize(name);
    std::cout << engine->speed() << '\n';
#ifdef MENDED
    heron::Engine::destroy(engine);
#endif
}

int main() {
    drive("port");
    drive("starboard");
}
