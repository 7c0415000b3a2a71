#include <cstdio>
#include <lumen.h>

class Selection {
public:
    explicit Selection(lumen::Node *node) : node(node) { node->hold(); }
#ifdef MENDED
    ~Selection() { node->letGo(); }
#endif
    int depth() const { return node->depth(); }

private:
    lumen::Node *node;
};

int main() {
    for (int click = 0; click < 2; click++) {
        lumen::Node *root = lumen::Node::root();
        std::printf("%d\n", Selection(root).depth());
        root->letGo();
    }
}
