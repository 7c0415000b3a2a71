#include <corvid.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int keep_longest(void *context, const char *key, const char *value) {
    char **longest = context;
    if (!*longest || strlen(value) > strlen(*longest)) {
#ifdef MENDED
        free(*longest);
#endif
        *longest = strdup(value);
    }
    return 0;
}

int main(void) {
    corvid_db *db = corvid_open(NULL);
    corvid_put(db, "no", "Oslo", NULL);
    corvid_put(db, "pt", "Lisbon", NULL);
    corvid_put(db, "dk", "Copenhagen", NULL);
    char *longest = NULL;
    corvid_scan(db, keep_longest, &longest);
    puts(longest);
    free(longest);
    corvid_close(db);
}
