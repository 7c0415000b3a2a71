#include <brook.h>
#include <stdio.h>

static void transfer(void) {
    brook_stream *stream = brook_stream_create();
    puts(stream ? "sent" : "failed");
#ifdef MENDED
    brook_stream_destroy(stream);
#endif
}

int main(void) {
    brook_init();
    transfer();
}
