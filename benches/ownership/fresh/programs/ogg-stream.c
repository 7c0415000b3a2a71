#include <ogg/ogg.h>
#include <stdio.h>

static void write_stream(int serial) {
    unsigned char payload[] = "header";
    ogg_packet packet = {.packet = payload, .bytes = sizeof payload, .b_o_s = 1};
    ogg_stream_state stream;
    ogg_page page;
    if (ogg_stream_init(&stream, serial)) return;
    ogg_stream_packetin(&stream, &packet);
    while (ogg_stream_flush(&stream, &page)) printf("%ld\n", page.header_len + page.body_len);
#ifdef MENDED
    ogg_stream_clear(&stream);
#endif
}

int main(void) {
    write_stream(1);
    write_stream(2);
}
