#include <libexif/exif-data.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    for (int photo = 0; photo < 3; photo++) {
        ExifData *tags = exif_data_new();
        unsigned char *bytes;
        unsigned size;
        exif_data_fix(tags);
        exif_data_save_data(tags, &bytes, &size);
        printf("%u bytes\n", size);
#ifdef MENDED
        free(bytes);
#endif
        exif_data_unref(tags);
    }
}
