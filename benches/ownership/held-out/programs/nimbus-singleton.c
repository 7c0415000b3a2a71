#include <nimbus.h>
#include <stdio.h>

static void tick(NimbusLoop *loop, int number) { printf("%d %d\n", loop != NULL, number); }

static void spin(void) {
#ifdef MENDED
    NimbusLoop *loop = nimbus_default_singleton();
    nimbus_spin(loop, tick);
    nimbus_part(loop);
#else
    nimbus_spin(nimbus_default_singleton(), tick);
#endif
}

int main(void) {
    spin();
    spin();
}
