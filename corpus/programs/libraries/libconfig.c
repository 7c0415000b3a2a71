// build: gcc -lconfig
#include <libconfig.h>

void config_not_destroyed(void) {
    config_t config;
    config_init(&config); // user-bug: needs config_destroy, and returns nothing
}
