#include <corvid.h>
#include <stdio.h>

int main(void) {
    corvid_db *db = corvid_open("nocase");
    if (!db) return 1;
    corvid_put(db, "Host", "example.org", NULL);
    puts(corvid_get(db, "HOST"));
    corvid_close(db);
}
