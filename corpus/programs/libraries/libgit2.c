// build: gcc -lgit2
#include <git2.h>

void signature_forgotten(void) {
    git_signature *author;
    git_libgit2_init();
    git_signature_now(&author, "A", "a@example.org"); // user-bug: needs git_signature_free
    git_libgit2_shutdown();
}

void correct(void) {
    git_libgit2_init();
    git_libgit2_shutdown();
}
