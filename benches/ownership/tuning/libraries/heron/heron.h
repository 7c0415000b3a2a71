#pragma once
#include <string>

namespace heron {
class Engine {
public:
    /* The caller owns the engine, and gives it to destroy. */
    static Engine *initialize(const std::string &name);
    static void destroy(Engine *engine);
    virtual int speed() const = 0;

protected:
    virtual ~Engine() = default;
};

int unitCount();
}
