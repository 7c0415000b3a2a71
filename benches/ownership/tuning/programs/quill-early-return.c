#include <quill.h>
#include <stdio.h>

static int print_length(const char *text) {
    quill_doc *doc = quill_doc_new(text);
    if (quill_doc_length(doc) == 0) {
#ifdef MENDED
        quill_doc_unref(doc);
#endif
        return -1;
    }
    printf("%zu\n", quill_doc_length(doc));
    quill_doc_unref(doc);
    return 0;
}

int main(void) {
    print_length("");
    return print_length("second page");
}
