#include <stdio.h>
#include <vireo.h>

int main(void) {
    VIREO_CAMERA camera;
    if (Vireo_OpenCamera(0, &camera) != VIREO_OK) return 1;
    for (int poll = 0; poll < 3; poll++) printf("%.1f\n", Vireo_ReadTemperature(camera));
    return Vireo_CloseCamera(camera);
}
