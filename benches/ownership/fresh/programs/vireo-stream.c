#include <stdio.h>
#include <vireo.h>

static void add_brightness(const VireoFrame *frame, void *total) {
    for (int at = 0; at < frame->size; at++) *(long *)total += frame->pixels[at];
}

int main(void) {
    VIREO_CAMERA camera;
    long total = 0;
    if (Vireo_OpenCamera(0, &camera) != VIREO_OK) return 1;
    Vireo_CreateStream(camera, 5, add_brightness, &total);
    Vireo_JoinStream(camera);
    printf("%ld\n", total);
    return Vireo_CloseCamera(camera);
}
