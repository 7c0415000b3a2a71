#include <cairo.h>
#include <fontconfig/fontconfig.h>

static void fill(cairo_t *pen) {
    cairo_pattern_t *gradient = cairo_pattern_create_linear(0, 0, 120, 0);
    cairo_pattern_add_color_stop_rgb(gradient, 0, 1, 0, 0);
    cairo_set_source(pen, gradient);
    cairo_paint(pen);
#ifdef MENDED
    cairo_pattern_destroy(gradient);
#endif
}

int main(void) {
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, 120, 40);
    cairo_t *pen = cairo_create(surface);
    fill(pen);
    cairo_move_to(pen, 4, 24);
    cairo_show_text(pen, "Hello");
    cairo_destroy(pen);
    cairo_surface_destroy(surface);
#ifdef CLEARED
    cairo_debug_reset_static_data();
    FcFini();
#endif
}
