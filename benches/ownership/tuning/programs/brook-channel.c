#include <brook.h>
#include <stdio.h>

int main(void) {
    int input = brook_channel_open("input");
    int output = brook_channel_open("output");
    printf("%d to %d\n", input, output);
#ifdef MENDED
    brook_channel_close(input);
#endif
    brook_channel_close(output);
}
