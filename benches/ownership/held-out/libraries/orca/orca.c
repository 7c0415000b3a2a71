#include "orca.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct OrcRuntime_T {
    uint32_t version;
    char *application;
};

struct OrcSurface_T {
    uint32_t pins, width;
    unsigned char *pixels;
};

static unsigned char white;
static void **fences;
static uint32_t fenceCount;

OrcStatus OrcEnsureLoadedOnce(uint32_t major, uint32_t minor, uint32_t patch, uint32_t flags,
                              const char *application, const char *engine, OrcRuntime *runtime) {
    if (flags || !engine) return ORC_INVALID;
    *runtime = malloc(sizeof **runtime);
    (*runtime)->version = major << 16 | minor << 8 | patch;
    (*runtime)->application = strdup(application);
    return ORC_OK;
}

void OrcLeave(OrcRuntime runtime) {
    free(runtime->application);
    free(runtime);
}

OrcStatus OrcQueryAdapters(OrcAdapterList *list) {
    list->count = 2;
    list->names = calloc(2, sizeof *list->names);
    list->names[0] = strdup("software");
    list->names[1] = strdup("null");
    return ORC_OK;
}

void OrcHandBackAdapters(OrcAdapterList *list) {
    for (uint32_t i = 0; i < list->count; i++) free((char *)list->names[i]);
    free(list->names);
}

OrcStatus OrcCreateSurface(uint32_t width, OrcSurface *surface) {
    *surface = malloc(sizeof **surface);
    **surface = (struct OrcSurface_T){1, width, calloc(width, 4)};
    return ORC_OK;
}

OrcStatus OrcCreateColorSurface(uint32_t width, OrcSurface *surface) {
    if (!white) {
        unsigned char *volatile ramp = malloc(256);
        for (int i = 0; i < 256; i++) ramp[i] = i * i / 255;
        white = ramp[255];
#ifdef MENDED
        free(ramp);
#endif
    }
    OrcCreateSurface(width, surface);
    memset((*surface)->pixels, white, width * 4);
    return ORC_OK;
}

void OrcPin(OrcSurface surface) { surface->pins++; }

void OrcUnpin(OrcSurface surface) {
    if (--surface->pins) return;
    free(surface->pixels);
    free(surface);
}

OrcStatus OrcAllocateAndPresent(OrcSurface surface, uint32_t *shown) {
    char *command = malloc(64);
    *shown = snprintf(command, 64, "present %u", surface->width);
#ifdef MENDED
    free(command);
#endif
    return ORC_OK;
}

static void DropFenceTable(void) { free(fences); }

OrcStatus OrcSignal(OrcFence *fence) {
    if (!fences) atexit(DropFenceTable);
    fences = realloc(fences, (fenceCount + 1) * sizeof *fences);
    fences[fenceCount] = calloc(1, 40);
    *fence = (OrcFence)1 << 32 | fenceCount++;
    return ORC_OK;
}

void OrcRetire(OrcFence fence) { free(fences[(uint32_t)fence]); }
