#include <gvc.h>

#ifdef REPEATED
enum { ROUNDS = 8 };
#else
enum { ROUNDS = 1 };
#endif

int main(void) {
    GVC_t *context = gvContext();
    for (int round = 0; round < ROUNDS; round++) {
        Agraph_t *graph = agopen("chain", Agdirected, NULL);
        agedge(graph, agnode(graph, "a", 1), agnode(graph, "b", 1), NULL, 1);
        gvLayout(context, graph, "neato");
        gvFreeLayout(context, graph);
        agclose(graph);
    }
    return gvFreeContext(context);
}
