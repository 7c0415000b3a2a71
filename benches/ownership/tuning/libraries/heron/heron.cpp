#include "heron.h"
#include <map>

namespace heron {
namespace {
int units;

struct Registration {
    Registration() {
        auto *known = new std::map<std::string, int>{{"metre", 1}, {"kilometre", 1000}};
        units = known->size();
#ifdef MENDED
        delete known;
#endif
    }
} registration;

struct Turbine : Engine {
    explicit Turbine(const std::string &name) : label("a turbine that is named " + name) {}
    int speed() const override { return label.size(); }
    std::string label;
};
}

Engine *Engine::initialize(const std::string &name) { return new Turbine(name); }

void Engine::destroy(Engine *engine) { delete engine; }

int unitCount() { return units; }
}
