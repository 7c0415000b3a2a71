// build: gcc -ljansson
#include <jansson.h>

void document_forgotten(void) {
    json_loads("{\"sizes\": [1]}", 0, NULL); // user-bug: needs json_decref
}

void short_output(void) {
    char text[8];
    json_t *name = json_string("longer than eight bytes");
    json_dumpb(name, text, 64, JSON_ENCODE_ANY); // user-bug: the size is wrong
}
