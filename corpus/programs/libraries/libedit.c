// build: clang -ledit
#include <histedit.h>

void history_forgotten(void) {
    history_init(); // user-bug: needs history_end
}
