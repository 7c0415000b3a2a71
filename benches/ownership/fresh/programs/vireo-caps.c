#include <stdio.h>
#include <vireo.h>

int main(void) {
    const VireoCaps *caps = Vireo_GetDefaultCaps();
    printf("%s, %d by %d\n", caps->model, caps->width, caps->height);
#ifdef MENDED
    Vireo_ReturnCaps(caps);
#endif
    VIREO_CAMERA camera;
    if (Vireo_OpenCamera(0, &camera) != VIREO_OK) return 1;
    printf("gain %d\n", Vireo_GetGain(camera));
    return Vireo_CloseCamera(camera);
}
