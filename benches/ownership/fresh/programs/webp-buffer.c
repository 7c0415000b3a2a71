#include <stdio.h>
#include <string.h>
#include <webp/encode.h>

static size_t encoded_size(int side) {
    uint8_t *pixels = WebPMalloc(side * side * 3), *file;
    memset(pixels, 128, side * side * 3);
    size_t size = WebPEncodeRGB(pixels, side, side, side * 3, 75, &file);
    WebPFree(file);
#ifdef MENDED
    WebPFree(pixels);
#endif
    return size;
}

int main(void) {
    for (int side = 8; side <= 32; side *= 2) printf("%zu\n", encoded_size(side));
}
