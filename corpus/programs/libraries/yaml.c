// build: gcc -lyaml
#include <yaml.h>

void parser_forgotten(void) {
    yaml_parser_t parser;
    yaml_parser_initialize(&parser); // user-bug: needs yaml_parser_delete
}
