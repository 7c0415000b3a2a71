#include <cstdio>
extern "C" {
#include <sonar.h>
}

int main() {
    for (int device = 0; device < sonarGetDeviceCount(); device++) {
        char *name = new char[24];
        std::snprintf(name, 24, "device %d", device);
        std::puts(name);
#ifdef MENDED
        delete[] name;
#endif
    }
}
