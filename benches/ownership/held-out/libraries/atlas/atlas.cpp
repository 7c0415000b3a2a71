#include "atlas.h"
#include <cstdio>
#include <thread>

namespace atlas {
int regionCount() {
    int count = 0;
    std::thread([&] {
        char *header = new char[40];
        count = std::snprintf(header, 40, "regions: %d", 12);
#ifdef MENDED
        delete[] header;
#endif
    }).join();
    return count;
}
}
