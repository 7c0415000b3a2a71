#include <nimbus.h>
#include <stdio.h>

static void tick(NimbusLoop *loop, int number) {
    char *line = nimbus_constant_pool(32);
    snprintf(line, 32, "tick %d of %d", number, loop ? 3 : 0);
    puts(line);
#ifdef MENDED
    nimbus_shed(line);
#endif
}

int main(void) {
    NimbusLoop *loop = nimbus_default_singleton();
    nimbus_spin(loop, tick);
    nimbus_part(loop);
}
