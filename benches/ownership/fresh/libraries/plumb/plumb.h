// Units of length.
#pragma once

#include <string>

namespace plumb {

double toMetres(double amount, const std::string &unit);

class Runtime {
public:
    // Each call gives a runtime with its own settings, which lasts until its `shutdown`.
    static Runtime *initialize(int digits);
    virtual std::string format(double metres) const = 0;
    virtual void shutdown() = 0;

protected:
    ~Runtime() = default;
};

} // namespace plumb
