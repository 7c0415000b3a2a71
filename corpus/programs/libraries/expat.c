// build: gcc -lexpat
#include <expat.h>
#include <string.h>

static void on_element(void *last, const char *name, const char **attributes) {
    *(char **)last = strdup(name); // user-bug: drops the name before
}

void callback_leaks(void) {
    char *last = NULL;
    XML_Parser parser = XML_ParserCreate(NULL);
    XML_SetUserData(parser, &last);
    XML_SetStartElementHandler(parser, on_element);
    XML_Parse(parser, "<a><b/></a>", 11, 1);
    XML_ParserFree(parser);
}
