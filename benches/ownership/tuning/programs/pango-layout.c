#include <fontconfig/fontconfig.h>
#include <pango/pangocairo.h>
#include <stdio.h>

static void measure(const char *text) {
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    PangoLayout *layout = pango_layout_new(context);
    int width;
    pango_layout_set_text(layout, text, -1);
    pango_layout_get_pixel_size(layout, &width, NULL);
    printf("%d\n", width);
    g_object_unref(layout);
    g_object_unref(context);
}

int main(void) {
    measure("Hello");
#ifdef CLEARED
    pango_cairo_font_map_set_default(NULL);
    /* Pango's threads can still hold fonts, and cairo aborts if one is held. */
    g_usleep(G_USEC_PER_SEC);
    cairo_debug_reset_static_data();
    FcFini();
#endif
}
