#include "relay.h"
#include <stdlib.h>
#include <string.h>

int RelayStartupOnce(void) {
    char *setting = strdup("hops:4");
    int hops = atoi(strchr(setting, ':') + 1);
#ifdef MENDED
    free(setting);
#endif
    return hops;
}
