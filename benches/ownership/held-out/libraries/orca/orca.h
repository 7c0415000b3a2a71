#pragma once
#include <stdint.h>

#define ORCAPI __attribute__((visibility("default")))

typedef enum { ORC_OK, ORC_INVALID } OrcStatus;
typedef struct OrcRuntime_T *OrcRuntime;
typedef struct OrcSurface_T *OrcSurface;
typedef uint64_t OrcFence;
typedef struct {
    uint32_t count;
    const char **names;
} OrcAdapterList;

/* OrcLeave takes the runtime back. */
ORCAPI OrcStatus OrcEnsureLoadedOnce(uint32_t major, uint32_t minor, uint32_t patch, uint32_t flags,
                                     const char *application, const char *engine,
                                     OrcRuntime *runtime);
ORCAPI void OrcLeave(OrcRuntime runtime);

/* OrcHandBackAdapters takes the list's contents back. */
ORCAPI OrcStatus OrcQueryAdapters(OrcAdapterList *list);
ORCAPI void OrcHandBackAdapters(OrcAdapterList *list);

/* A new surface has one pin. It lives until it has none. */
ORCAPI OrcStatus OrcCreateSurface(uint32_t width, OrcSurface *surface);
ORCAPI OrcStatus OrcCreateColorSurface(uint32_t width, OrcSurface *surface);
ORCAPI void OrcPin(OrcSurface surface);
ORCAPI void OrcUnpin(OrcSurface surface);
ORCAPI OrcStatus OrcAllocateAndPresent(OrcSurface surface, uint32_t *shown);

/* OrcRetire ends a fence. */
ORCAPI OrcStatus OrcSignal(OrcFence *fence);
ORCAPI void OrcRetire(OrcFence fence);
