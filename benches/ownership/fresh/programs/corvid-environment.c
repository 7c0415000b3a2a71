#include <corvid.h>
#include <stdio.h>

static int check_storage(void) {
    corvid_env *env;
    if (corvid_library_init(0, &env)) return -1;
    printf("pages of %u bytes\n", corvid_page_size(env));
#ifdef MENDED
    corvid_library_end(env);
#endif
    return 0;
}

int main(void) {
    if (check_storage()) return 1;
    corvid_db *db = corvid_open(NULL);
    corvid_put(db, "ready", "yes", NULL);
    puts(corvid_get(db, "ready"));
    corvid_close(db);
}
