#include <iostream>
#include <lumen.h>

static std::string version() {
    lumen::Blob info = lumen::buildInfo();
    std::string text(info.bytes, info.size);
#ifdef MENDED
    lumen::recycle(info);
#endif
    return text;
}

int main() { std::cout << version() << std::endl << version().size() << std::endl; }
