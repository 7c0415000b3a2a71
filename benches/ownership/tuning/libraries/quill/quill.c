#include "quill.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct quill_doc {
    int references;
    char *text;
};

void *quill_malloc(size_t size) {
    void *block = malloc(size);
    if (!block) abort();
    return block;
}

void quill_free(void *block) { free(block); }

static char *duplicate(const char *text) { return strcpy(quill_malloc(strlen(text) + 1), text); }

quill_doc *quill_doc_new(const char *text) {
    quill_doc *doc = quill_malloc(sizeof *doc);
    doc->references = 1;
    doc->text = duplicate(text);
    return doc;
}

quill_doc *quill_doc_ref(quill_doc *doc) {
    doc->references++;
    return doc;
}

void quill_doc_unref(quill_doc *doc) {
    if (--doc->references) return;
    free(doc->text);
    free(doc);
}

size_t quill_doc_length(const quill_doc *doc) { return strlen(doc->text); }

int quill_doc_render(const quill_doc *doc, char **html) {
    *html = quill_malloc(strlen(doc->text) + 8);
    return sprintf(*html, "<p>%s</p>", doc->text) < 0;
}

void quill_doc_each_word(const quill_doc *doc, void (*visit)(const char *, void *), void *data) {
    char *words = duplicate(doc->text), *rest = words, *word;
    while ((word = strsep(&rest, " "))) visit(word, data);
    free(words);
}

int quill_scanner_open(quill_scanner *scanner, const char *text) {
    scanner->copy = duplicate(text);
    scanner->at = 0;
    return 0;
}

int quill_scanner_next(quill_scanner *scanner) {
    return scanner->copy[scanner->at] ? scanner->copy[scanner->at++] : -1;
}

void quill_scanner_close(quill_scanner *scanner) { free(scanner->copy); }
