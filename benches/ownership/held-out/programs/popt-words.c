#include <popt.h>
#include <stdio.h>
#include <stdlib.h>

static int count_words(const char *line) {
    int count;
    const char **words;
    if (poptParseArgvString(line, &count, &words)) return -1;
#ifdef MENDED
    free(words);
#endif
    return count;
}

int main(void) {
    printf("%d\n", count_words("copy 'a file' there"));
    printf("%d\n", count_words("list"));
}
