#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>

static struct codec {
    struct codec *next;
    int tag;
} *codecs;

int Format_Codecs(void) {
    for (int tag = 1; tag <= 3; tag++) {
        struct codec *codec = malloc(sizeof *codec);
        *codec = (struct codec){codecs, tag};
        codecs = codec;
    }
    return codecs->tag;
}

char *Format_Title(const char *file) {
    char *title;
    return asprintf(&title, "The title of %s", file) < 0 ? NULL : title;
}

void Format_Tracks(void (*visit)(int)) {
    for (int track = 0; track < 3; track++) visit(track);
}
#ifdef MENDED

__attribute__((destructor)) static void Format_Unload(void) {
    for (struct codec *next; codecs; codecs = next) {
        next = codecs->next;
        free(codecs);
    }
}
#endif
