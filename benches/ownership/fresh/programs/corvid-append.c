#include <corvid.h>
#include <stdio.h>

int main(void) {
    corvid_db *db = corvid_open(NULL);
    corvid_put(db, "trail", "start", NULL);
    for (int step = 0; step < 4; step++) corvid_append(db, "trail", ", step");
    puts(corvid_get(db, "trail"));
    corvid_close(db);
}
