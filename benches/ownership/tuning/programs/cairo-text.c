#include <cairo.h>
#include <fontconfig/fontconfig.h>

int main(void) {
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, 120, 40);
    cairo_t *pen = cairo_create(surface);
    cairo_select_font_face(pen, "Sans", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_BOLD);
    cairo_move_to(pen, 4, 24);
    cairo_show_text(pen, "Hello");
    cairo_destroy(pen);
    cairo_surface_destroy(surface);
#ifdef CLEARED
    cairo_debug_reset_static_data();
    FcFini();
#endif
}
