#include <quill.h>
#include <stdio.h>

static void publish(const quill_doc *doc) {
    char *html;
    if (quill_doc_render(doc, &html)) return;
    puts(html);
#ifdef MENDED
    quill_free(html);
#endif
}

int main(void) {
    quill_doc *doc = quill_doc_new("news of the day");
    publish(doc);
    quill_doc_unref(doc);
}
