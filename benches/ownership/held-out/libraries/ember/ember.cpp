#include <string>
#include <vector>

namespace {
int countKernels() {
    auto *volatile names = new std::vector<std::string>{"a kernel that blurs the image", "copy"};
    int count = names->size();
#ifdef MENDED
    delete names;
#endif
    return count;
}

const int kernels = countKernels();
}

extern "C" int EMBER_KERNELS() { return kernels; }
