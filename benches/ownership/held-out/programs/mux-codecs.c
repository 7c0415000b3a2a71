#include <mux.h>
#include <stdio.h>

int main(void) {
    int codecs = Mux_OpenCodecTable();
    printf("%d\n", codecs);
}
