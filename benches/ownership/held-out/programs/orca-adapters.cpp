#include <iostream>
#include <string>
#include <vector>
extern "C" {
#include <orca.h>
}

static std::vector<std::string> adapterNames() {
    OrcAdapterList list{};
    OrcQueryAdapters(&list);
    std::vector<std::string> names(list.names, list.names + list.count);
#ifdef MENDED
    OrcHandBackAdapters(&list);
#endif
    return names;
}

int main() {
    for (const auto &name : adapterNames()) std::cout << name << std::endl;
}
