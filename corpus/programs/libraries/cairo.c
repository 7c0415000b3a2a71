// build: clang $(pkg-config --cflags --libs cairo)
#include <cairo.h>

static void draw(cairo_surface_t *surface) {
    cairo_t *pen = cairo_create(surface);
    cairo_show_text(pen, "hello"); // vendor-leak: the first text loads the font configuration
    cairo_destroy(pen);
}

void first_text(void) {
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_A8, 8, 8);
    draw(surface);
    cairo_surface_destroy(surface);
}

void surface_forgotten(void) {
    draw(cairo_image_surface_create(CAIRO_FORMAT_A8, 8, 8)); // user-bug: needs cairo_surface_destroy
}
