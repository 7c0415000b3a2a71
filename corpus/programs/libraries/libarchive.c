// build: clang -larchive
#include <archive.h>
#include <archive_entry.h>

void reader_forgotten(void) {
    archive_read_new(); // user-bug: needs archive_read_free
}

void null_entry(void) {
    archive_entry_set_size(NULL, 1); // user-bug: a null argument
}
