// build: clang $(pkg-config --cflags --libs pangocairo)
#include <pango/pangocairo.h>

void first_layout(void) {
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    PangoLayout *layout = pango_layout_new(context);
    pango_layout_set_text(layout, "hello", -1);
    pango_layout_get_line_count(layout); // vendor-leak: loads the font configuration, on a thread
    g_object_unref(layout);
    g_object_unref(context);
}
