#include <kx.h>
#include <stdio.h>

int main(void) {
    kx_h8(3);
    puts("done");
}
