#include <stdio.h>
#include <talloc.h>

static void greet(const char *name) {
    TALLOC_CTX *request = talloc_init("request");
    puts(talloc_asprintf(request, "Hello, %s", name));
#ifdef MENDED
    talloc_free(request);
#endif
}

int main(void) {
    greet("Ada");
    greet("Grace");
}
