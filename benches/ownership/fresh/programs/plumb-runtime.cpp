#include <iostream>
#include <plumb.h>

class Report {
public:
    Report() : runtime_(plumb::Runtime::initialize(2)) {}
#ifdef MENDED
    ~Report() { runtime_->shutdown(); }
#endif
    void add(double miles) { std::cout << runtime_->format(plumb::toMetres(miles, "mi")) << '\n'; }

private:
    plumb::Runtime *runtime_;
};

int main() {
    Report report;
    report.add(1);
    report.add(26.2);
}
