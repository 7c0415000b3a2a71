#include <confuse.h>
#include <stdio.h>

static long read_workers(const char *text) {
    cfg_opt_t options[] = {CFG_INT("workers", 1, CFGF_NONE), CFG_END()};
    cfg_t *settings = cfg_init(options, CFGF_NONE);
    long workers = cfg_parse_buf(settings, text) ? -1 : cfg_getint(settings, "workers");
#ifdef MENDED
    cfg_free(settings);
#endif
    return workers;
}

int main(void) { printf("%ld\n", read_workers("workers = 4")); }
