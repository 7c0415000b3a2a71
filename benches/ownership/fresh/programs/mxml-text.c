#include <mxml.h>

int main(void) {
    mxml_node_t *list = mxmlNewElement(MXML_NO_PARENT, "list");
    for (int item = 0; item < 3; item++) {
        mxmlNewInteger(mxmlNewElement(list, "item"), item);
        char *text = mxmlSaveAllocString(list, MXML_NO_CALLBACK);
        puts(text);
#ifdef MENDED
        free(text);
#endif
    }
    mxmlDelete(list);
}
