#include <cmark.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    const char *pages[] = {"# Title", "*Some* text"};
    for (int i = 0; i < 2; i++) {
        char *html = cmark_markdown_to_html(pages[i], strlen(pages[i]), CMARK_OPT_DEFAULT);
        fputs(html, stdout);
#ifdef MENDED
        free(html);
#endif
    }
}
