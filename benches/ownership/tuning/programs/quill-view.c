#include <quill.h>
#include <stdio.h>

static void preview(quill_doc *doc) {
    quill_doc *held = quill_doc_ref(doc);
    printf("%zu letters\n", quill_doc_length(held));
#ifdef MENDED
    quill_doc_unref(held);
#endif
}

int main(void) {
    for (int page = 0; page < 3; page++) {
        quill_doc *doc = quill_doc_new("draft");
        preview(doc);
        quill_doc_unref(doc);
    }
}
