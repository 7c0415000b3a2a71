#include <json.h>
#include <stdio.h>

static void print_pair(const char *text) {
    json_object *word = json_object_new_string(text), *pair = json_object_new_array();
    json_object_array_add(pair, json_object_get(word));
    json_object_array_add(pair, json_object_get(word));
    puts(json_object_to_json_string(pair));
    json_object_put(pair);
#ifdef MENDED
    json_object_put(word);
#endif
}

int main(void) {
    print_pair("echo");
    print_pair("again");
}
