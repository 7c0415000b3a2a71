#include <quill.h>
#include <stdio.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void shout(const char *word, void *out) {
    char *upper = strdup(word);
    for (char *at = upper; *at; at++) *at = toupper(*at);
    fprintf(out, "%s\n", upper);
#ifdef MENDED
    free(upper);
#endif
}

int main(void) {
    quill_doc *doc = quill_doc_new("one two three");
    quill_doc_each_word(doc, shout, stdout);
    quill_doc_unref(doc);
}
