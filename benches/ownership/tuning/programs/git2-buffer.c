#include <git2.h>
#include <stdio.h>

static void print_message(const char *raw) {
    git_buf message = {0};
    git_message_prettify(&message, raw, 1, '#');
    fputs(message.ptr, stdout);
#ifdef MENDED
    git_buf_dispose(&message);
#endif
}

int main(void) {
    git_libgit2_init();
    print_message("Add a file  \n# a comment\n");
    git_libgit2_shutdown();
}
