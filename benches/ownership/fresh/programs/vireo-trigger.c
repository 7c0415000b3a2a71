#include <stdio.h>
#include <vireo.h>

int main(void) {
    VIREO_CAMERA camera;
    if (Vireo_OpenCamera(0, &camera) != VIREO_OK) return 1;
    for (int delay = 10; delay <= 30; delay += 10) {
        VIREO_TRIGGER trigger;
        Vireo_ConfigureTrigger(camera, delay, &trigger);
        printf("trigger %x\n", trigger);
#ifdef MENDED
        Vireo_Disarm(camera, trigger);
#endif
    }
    return Vireo_CloseCamera(camera);
}
