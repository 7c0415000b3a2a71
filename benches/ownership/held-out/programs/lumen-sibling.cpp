#include <cstdio>
#include <lumen.h>

int main() {
    lumen::Node *root = lumen::Node::root();
    for (int step = 0; step < 3; step++) {
        lumen::Node *next = root->sibling();
        std::printf("%d\n", next->depth());
#ifdef MENDED
        next->letGo();
#endif
    }
    root->letGo();
}
