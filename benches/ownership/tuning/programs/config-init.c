#include <libconfig.h>
#include <stdio.h>

static int read_width(const char *text) {
    config_t config;
    int width = 0;
    config_init(&config);
    if (config_read_string(&config, text)) config_lookup_int(&config, "width", &width);
#ifdef MENDED
    config_destroy(&config);
#endif
    return width;
}

int main(void) { printf("%d\n", read_width("width = 80; title = \"main\";")); }
