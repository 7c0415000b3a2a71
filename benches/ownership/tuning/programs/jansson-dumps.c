#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

static void print(const json_t *value) {
    char *text = json_dumps(value, JSON_COMPACT);
    puts(text);
#ifdef MENDED
    free(text);
#endif
}

int main(void) {
    json_t *point = json_pack("{sisi}", "x", 1, "y", 2);
    print(point);
    json_decref(point);
}
