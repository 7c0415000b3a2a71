#include <stdio.h>
#include <tern.h>

int main(void) {
    int ticket = tern_runtime_init();
    printf("ticket %d\n", ticket);
#ifdef MENDED
    tern_runtime_stop(ticket);
#endif
}
