// build: clang $(pkg-config --cflags --libs gstreamer-1.0)
#include <gst/gst.h>

void start_and_stop(void) {
    gst_init(NULL, NULL); // vendor-leak: tables that are set up once
    gst_deinit();
}

void caps_forgotten(void) {
    gst_init(NULL, NULL);
    gst_caps_from_string("audio/x-raw"); // user-bug: needs gst_caps_unref
}
