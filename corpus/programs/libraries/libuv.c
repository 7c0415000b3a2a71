// build: clang -luv
#include <uv.h>

void loop_not_closed(void) {
    uv_loop_t loop;
    uv_loop_init(&loop); // user-bug: needs uv_loop_close
}
