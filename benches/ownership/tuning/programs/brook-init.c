#include <brook.h>
#include <stdio.h>

int main(void) {
    brook_init();
    brook_stream *stream = brook_stream_create();
    puts("streaming");
    brook_stream_destroy(stream);
}
