#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>
#include <string>

class Entry {
public:
    explicit Entry(const std::string &path) : entry(archive_entry_new()) {
        archive_entry_set_pathname(entry, path.c_str());
    }
#ifdef MENDED
    ~Entry() { archive_entry_free(entry); }
#endif
    const char *path() const { return archive_entry_pathname(entry); }

private:
    archive_entry *entry;
};

int main() {
    for (const char *path : {"a.txt", "b.txt"}) puts(Entry(path).path());
}
