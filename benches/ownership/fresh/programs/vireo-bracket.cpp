#include <iostream>
#include <string>
#include <vireo.h>

int main() {
    VIREO_CAMERA camera;
    if (Vireo_OpenCamera(0, &camera) != VIREO_OK) return 1;
    for (int gain : {1, 4, 16}) {
        Vireo_LoadProfile(camera, ("gain=" + std::to_string(gain)).c_str());
        VireoFrame frame;
        if (Vireo_Snap(camera, &frame) != VIREO_OK) break;
        std::cout << int{frame.pixels[0]} << '\n';
#ifdef MENDED
        Vireo_Requeue(&frame);
#endif
    }
    return Vireo_CloseCamera(camera);
}
