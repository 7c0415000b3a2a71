#include <stdio.h>
#include <vireo.h>

int main(void) {
    const char *profiles[] = {"name=day;gain=2", "name=dusk;gain=6", "name=night;gain=14"};
    VIREO_CAMERA camera;
    if (Vireo_OpenCamera(0, &camera) != VIREO_OK) return 1;
    for (int at = 0; at < 3; at++) {
        Vireo_LoadProfile(camera, profiles[at]);
        printf("gain %d\n", Vireo_GetGain(camera));
    }
    return Vireo_CloseCamera(camera);
}
