#include <cstdio>
#include <tinyxml2.h>
#include <string>

struct Lister : tinyxml2::XMLVisitor {
    bool VisitEnter(const tinyxml2::XMLElement &element, const tinyxml2::XMLAttribute *) override {
        auto *name = new std::string(element.Name());
        std::puts(name->c_str());
#ifdef MENDED
        delete name;
#endif
        return true;
    }
};

int main() {
    tinyxml2::XMLDocument document;
    document.Parse("<shelf><book/><book/></shelf>");
    Lister lister;
    document.Accept(&lister);
}
