#include <libmount.h>
#include <stdio.h>

int main(void) {
    const char *targets[] = {"/data", "/backup", "/scratch"};
    struct libmnt_table *table = mnt_new_table();
    for (int at = 0; at < 3; at++) {
        struct libmnt_fs *entry = mnt_new_fs();
        mnt_fs_set_target(entry, targets[at]);
        mnt_table_add_fs(table, entry);
#ifdef MENDED
        mnt_unref_fs(entry);
#endif
    }
    printf("%d entries\n", mnt_table_get_nents(table));
    mnt_unref_table(table);
}
