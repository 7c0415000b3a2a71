// build: clang $(pkg-config --cflags --libs ruby)
#include <ruby.h>

// vendor-leak: this is the documented sequence, after which Ruby leaves its data to the exit.
void embedded(void) {
    ruby_init();
    ruby_cleanup(0);
}
