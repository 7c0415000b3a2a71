#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

static int port_of(const char *text) {
    json_t *root = json_loads(text, 0, NULL);
    int port = json_integer_value(json_object_get(root, "port"));
#ifdef MENDED
    json_decref(root);
#endif
    return port;
}

int main(void) { printf("%d\n", port_of("{\"host\": \"example\", \"port\": 80}")); }
