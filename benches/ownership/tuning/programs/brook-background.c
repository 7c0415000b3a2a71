#include <brook.h>
#include <stdio.h>

int main(void) {
    brook_start_background_thread();
    puts("working");
    brook_stop_background_thread();
}
