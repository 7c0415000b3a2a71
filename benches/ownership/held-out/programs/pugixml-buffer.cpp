#include <cstdio>
#include <cstring>
#include <pugixml.hpp>

static void printRoot(const char *text) {
    size_t size = std::strlen(text);
    void *buffer = std::memcpy(pugi::get_memory_allocation_function()(size), text, size);
    pugi::xml_document document;
#ifdef MENDED
    document.load_buffer_inplace_own(buffer, size);
#else
    document.load_buffer_inplace(buffer, size);
#endif
    std::puts(document.first_child().name());
}

int main() {
    printRoot("<box/>");
    printRoot("<crate size='2'/>");
}
