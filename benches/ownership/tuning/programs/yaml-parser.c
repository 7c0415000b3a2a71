#include <stdio.h>
#include <string.h>
#include <yaml.h>

static int first_token(const char *text) {
    yaml_parser_t parser;
    yaml_token_t token;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    yaml_parser_scan(&parser, &token);
    int type = token.type;
    yaml_token_delete(&token);
#ifdef MENDED
    yaml_parser_delete(&parser);
#endif
    return type;
}

int main(void) { printf("%d %d\n", first_token("a: 1"), first_token("- b")); }
