/* The Vireo camera SDK. */
#ifndef VIREO_H
#define VIREO_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define VIREO_API __attribute__((visibility("default")))

typedef enum { VIREO_OK, VIREO_BAD_ARGUMENT } VireoStatus;
typedef void *VIREO_CAMERA;
typedef uint32_t VIREO_TRIGGER;
typedef struct { const char *model; int width, height; } VireoCaps;
typedef struct { uint8_t *pixels; int size; } VireoFrame;

/* Give the result to Vireo_ReturnCaps. */
VIREO_API const VireoCaps *Vireo_GetDefaultCaps(void);
VIREO_API void Vireo_ReturnCaps(const VireoCaps *caps);

VIREO_API VireoStatus Vireo_OpenCamera(int index, VIREO_CAMERA *camera);
VIREO_API VireoStatus Vireo_CloseCamera(VIREO_CAMERA camera);
VIREO_API VireoStatus Vireo_LoadProfile(VIREO_CAMERA camera, const char *settings);
VIREO_API int Vireo_GetGain(VIREO_CAMERA camera);
VIREO_API double Vireo_ReadTemperature(VIREO_CAMERA camera);

/* Fills a frame, which then needs Vireo_Requeue. */
VIREO_API VireoStatus Vireo_Snap(VIREO_CAMERA camera, VireoFrame *frame);
VIREO_API VireoStatus Vireo_Requeue(VireoFrame *frame);

/* Calls `ready` on the SDK's thread. The frame is valid during the call. */
VIREO_API VireoStatus Vireo_CreateStream(VIREO_CAMERA camera, int frames,
                                         void (*ready)(const VireoFrame *, void *), void *user);
VIREO_API VireoStatus Vireo_JoinStream(VIREO_CAMERA camera);

/* Disarm each trigger before closing its camera. */
VIREO_API VireoStatus Vireo_ConfigureTrigger(VIREO_CAMERA camera, int delay, VIREO_TRIGGER *id);
VIREO_API VireoStatus Vireo_Disarm(VIREO_CAMERA camera, VIREO_TRIGGER id);

#ifdef __cplusplus
}
#endif
#endif
