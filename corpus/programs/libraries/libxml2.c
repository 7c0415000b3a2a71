// build: gcc $(pkg-config --cflags --libs libxml-2.0)
#include <libxml/parser.h>
#include <string.h>

static xmlDocPtr parse(void) {
    const char *text = "<shelf id='7'/>";
    return xmlReadMemory(text, strlen(text), "shelf.xml", NULL, 0);
}

void property_forgotten(void) {
    xmlDocPtr document = parse();
    xmlGetProp(xmlDocGetRootElement(document), BAD_CAST "id"); // user-bug: needs xmlFree
    xmlFreeDoc(document);
}

void name_after_free(void) {
    xmlDocPtr document = parse();
    xmlChar *id = xmlGetProp(xmlDocGetRootElement(document), BAD_CAST "id");
    xmlFree(id);
    xmlStrndup(id, 1); // user-bug: the library allocated, freed and reads it, each time on request
}
