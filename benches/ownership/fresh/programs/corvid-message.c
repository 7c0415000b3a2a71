#include <corvid.h>
#include <stdio.h>

int main(void) {
    const char *guests[] = {"ada", "bo", "ada", "cy", "bo", "cy"};
    corvid_db *db = corvid_open(NULL);
    for (int at = 0; at < 6; at++) {
        char *message = NULL;
        if (corvid_put(db, guests[at], "invited", &message)) {
            printf("skipped: %s\n", message);
#ifdef MENDED
            corvid_free(message);
#endif
        }
    }
    corvid_close(db);
}
