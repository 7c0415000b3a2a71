// UndefinedBehaviorSanitizer's checks for C++. Each scenario is named after the one that it trips.
#include <cstring>

namespace {
enum Colour { red, green };
struct Shape { virtual ~Shape() = default; };
struct Circle : Shape { int radius = 1; };
volatile int sink;
int sign(int value) { if (value) return 1; }
} // namespace

extern "C" void invalid_enum(void) { Colour colour; std::memset(&colour, 7, sizeof colour); sink = colour; }
extern "C" void vptr(void) { Shape shape, *any = &shape; sink = !static_cast<Circle *>(any); }
extern "C" void missing_return(void) { sign(0); }
