// build: gcc -lhwloc
#include <hwloc.h>

void topology_forgotten(void) {
    hwloc_topology_t topology;
    hwloc_topology_init(&topology); // user-bug: needs hwloc_topology_destroy
}
