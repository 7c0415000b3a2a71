#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>

static int is_archive(const char *bytes, size_t size) {
    struct archive *reader = archive_read_new();
    archive_read_support_format_tar(reader);
    int status = archive_read_open_memory(reader, bytes, size);
    archive_read_close(reader);
#ifdef MENDED
    archive_read_free(reader);
#endif
    return status == ARCHIVE_OK;
}

int main(void) {
    static const char empty[1024];
    printf("%d %d\n", is_archive(empty, sizeof empty), is_archive("text", 4));
}
