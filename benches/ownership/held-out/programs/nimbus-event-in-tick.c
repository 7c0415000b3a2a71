#include <nimbus.h>
#include <stdio.h>

static void tick(NimbusLoop *loop, int number) {
    nimbus_new_event(loop, "tick");
    printf("%d\n", number);
}

int main(void) {
    NimbusLoop *loop = nimbus_default_singleton();
    nimbus_spin(loop, tick);
    nimbus_part(loop);
}
