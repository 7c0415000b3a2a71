#include <bzlib.h>
#include <stdio.h>
#include <string.h>

static unsigned packed_size(char *text) {
    char packed[256];
    bz_stream stream = {.next_in = text, .avail_in = strlen(text)};
    stream.next_out = packed;
    stream.avail_out = sizeof packed;
    if (BZ2_bzCompressInit(&stream, 1, 0, 0) != BZ_OK) return 0;
    BZ2_bzCompress(&stream, BZ_FINISH);
#ifdef MENDED
    BZ2_bzCompressEnd(&stream);
#endif
    return stream.total_out_lo32;
}

int main(void) {
    printf("%u\n", packed_size("one"));
    printf("%u\n", packed_size("another"));
}
