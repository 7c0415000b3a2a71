// build: gcc $(pkg-config --cflags --libs libgvc)
#include <gvc.h>

// vendor-leak: all that was handed out is released. The first label loads the font configuration.
void first_layout(void) {
    GVC_t *context = gvContext();
    Agraph_t *graph = agmemread("digraph { a }");
    gvLayout(context, graph, "dot");
    gvFreeLayout(context, graph);
    agclose(graph);
    gvFreeContext(context);
}
