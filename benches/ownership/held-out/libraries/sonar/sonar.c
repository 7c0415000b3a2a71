#include "sonar.h"
#include <stdio.h>
#include <stdlib.h>

static int devices;

__attribute__((constructor)) static void probe(void) {
    char text[] = "bus0\nbus1\n", *line = NULL;
    size_t size = 0;
    FILE *table = fmemopen(text, sizeof text - 1, "r");
    while (getline(&line, &size, table) > 0) devices++;
    fclose(table);
#ifdef MENDED
    free(line);
#endif
}

int sonarGetDeviceCount(void) { return devices; }
