#include <lcms2.h>
#include <stdio.h>

static void print_lightness(void) {
    cmsHPROFILE rgb = cmsCreate_sRGBProfile(), lab = cmsCreateLab4Profile(NULL);
    cmsHTRANSFORM transform = cmsCreateTransform(rgb, TYPE_RGB_8, lab, TYPE_Lab_DBL, 0, 0);
    unsigned char red[] = {255, 0, 0};
    cmsCIELab colour;
    cmsDoTransform(transform, red, &colour, 1);
    printf("%.1f\n", colour.L);
#ifdef MENDED
    cmsDeleteTransform(transform);
#endif
    cmsCloseProfile(lab);
    cmsCloseProfile(rgb);
}

int main(void) { print_lightness(); }
