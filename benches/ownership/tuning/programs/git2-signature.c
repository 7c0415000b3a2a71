#include <git2.h>
#include <stdio.h>

static void print_author(const char *name) {
    git_signature *author;
    if (git_signature_new(&author, name, "dev@example.org", 0, 0)) return;
    puts(author->name);
#ifdef MENDED
    git_signature_free(author);
#endif
}

int main(void) {
    git_libgit2_init();
    print_author("Ada");
    print_author("Grace");
    git_libgit2_shutdown();
}
