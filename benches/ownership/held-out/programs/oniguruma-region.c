#include <oniguruma.h>
#include <stdio.h>
#include <string.h>

static void find(OnigRegex regex, const char *line) {
    const OnigUChar *text = (const OnigUChar *)line, *end = text + strlen(line);
    OnigRegion region;
    onig_region_init(&region);
    if (onig_search(regex, text, end, text, end, &region, ONIG_OPTION_NONE) >= 0)
        printf("%d\n", region.beg[0]);
#ifdef MENDED
    onig_region_free(&region, 0);
#endif
}

int main(void) {
    const OnigUChar pattern[] = "a+";
    OnigEncoding encoding = ONIG_ENCODING_ASCII;
    OnigRegex regex;
    OnigErrorInfo error;
    onig_initialize(&encoding, 1);
    if (onig_new(&regex, pattern, pattern + 2, 0, encoding, ONIG_SYNTAX_DEFAULT, &error)) return 1;
    find(regex, "baa");
    find(regex, "cba");
    onig_free(regex);
    onig_end();
}
