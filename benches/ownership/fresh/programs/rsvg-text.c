#include <librsvg/rsvg.h>
#include <stdio.h>

static void measure(void) {
    static const guint8 svg[] = "<svg xmlns='http://www.w3.org/2000/svg' width='90' height='40'>"
                                "<text y='20' font-family='sans-serif'>Hello</text></svg>";
    RsvgHandle *drawing = rsvg_handle_new_from_data(svg, sizeof svg - 1, NULL);
    RsvgRectangle ink, logical;
    rsvg_handle_get_geometry_for_element(drawing, NULL, &ink, &logical, NULL);
    printf("%g\n", ink.width);
    g_object_unref(drawing);
}

int main(void) {
    measure();
#ifdef REPEATED
    for (int again = 0; again < 5; again++) measure();
#endif
}
