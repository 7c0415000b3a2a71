/* Text conversion through filters, which are plug-ins. */
#ifndef SCRIBE_H
#define SCRIBE_H

#include <stddef.h>

typedef struct scribe scribe_t;

scribe_t *scribe_new(const char *filter);
void scribe_destroy(scribe_t *scribe);

/* The result outlives the converter. Give it to scribe_mem_put. */
char *scribe_convert(scribe_t *scribe, const char *text);
/* The number of words that the filter would leave out of an index. */
int scribe_count_stop_words(scribe_t *scribe, const char *text);

/* The number of lines that the text fills at this width. */
int scribe_count_lines(const char *text, int width);

void *scribe_mem_get(size_t size);
void scribe_mem_put(void *memory);

/* What a filter exports as `scribe_filter`. */
struct scribe_filter {
    char *(*convert)(const char *text);
    int (*count_stop_words)(const char *text);
};

#endif
