#pragma once
#include <stddef.h>

typedef struct quill_doc quill_doc;
typedef struct {
    char *copy;
    size_t at;
} quill_scanner;

void *quill_malloc(size_t size);
void quill_free(void *block);

quill_doc *quill_doc_new(const char *text);
quill_doc *quill_doc_ref(quill_doc *doc);
void quill_doc_unref(quill_doc *doc);
size_t quill_doc_length(const quill_doc *doc);
/* The caller gives *html to quill_free. */
int quill_doc_render(const quill_doc *doc, char **html);
void quill_doc_each_word(const quill_doc *doc, void (*visit)(const char *, void *), void *data);

int quill_scanner_open(quill_scanner *scanner, const char *text);
int quill_scanner_next(quill_scanner *scanner);
void quill_scanner_close(quill_scanner *scanner);
