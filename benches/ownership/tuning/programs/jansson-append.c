#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    json_t *list = json_array();
    for (int i = 0; i < 3; i++) {
        json_t *item = json_integer(i);
        json_array_append(list, item);
#ifdef MENDED
        json_decref(item);
#endif
    }
    printf("%zu\n", json_array_size(list));
    json_decref(list);
}
