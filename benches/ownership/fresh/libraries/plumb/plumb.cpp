#include "plumb.h"

#include <cstdio>
#include <map>

namespace plumb {
namespace {

struct Unit {
    std::string name;
    double metres;
};

std::map<std::string, double> &registry() {
    static std::map<std::string, double> units;
    return units;
}

struct Registrar {
    explicit Registrar(const Unit *unit) {
        registry()[unit->name] = unit->metres;
#ifdef MENDED
        delete unit;
#endif
    }
};

const Registrar foot(new Unit{"ft", 0.3048});
const Registrar inch(new Unit{"in", 0.0254});
const Registrar mile(new Unit{"mi", 1609.344});

} // namespace

double toMetres(double amount, const std::string &unit) { return amount * registry().at(unit); }

Runtime *Runtime::initialize(int digits) {
    struct Impl final : Runtime {
        int digits;
        std::string format(double metres) const override {
            char text[64];
            std::snprintf(text, sizeof text, "%.*f m", digits, metres);
            return text;
        }
        void shutdown() override { delete this; }
    };
    auto *runtime = new Impl;
    runtime->digits = digits;
    return runtime;
}

} // namespace plumb
