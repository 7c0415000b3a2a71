#include <corvid.h>
#include <stdio.h>

static void report(corvid_db *db) {
    corvid_snapshot *snapshot = corvid_snapshot_take(db);
    printf("%d rows\n", corvid_snapshot_rows(snapshot));
#ifdef MENDED
    corvid_snapshot_drop(snapshot);
#endif
}

int main(void) {
    corvid_db *db = corvid_open("nocase");
    corvid_put(db, "One", "1", NULL);
    report(db);
    corvid_put(db, "Two", "2", NULL);
    report(db);
    corvid_close(db);
}
