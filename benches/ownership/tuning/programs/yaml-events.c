#include <stdio.h>
#include <string.h>
#include <yaml.h>

int main(void) {
    const char *text = "name: box\nsize: 3\n";
    yaml_parser_t parser;
    yaml_event_t event;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    while (yaml_parser_parse(&parser, &event) && event.type != YAML_STREAM_END_EVENT) {
        if (event.type == YAML_SCALAR_EVENT) printf("%s\n", event.data.scalar.value);
#ifdef MENDED
        yaml_event_delete(&event);
#endif
    }
    yaml_parser_delete(&parser);
}
