#include <mux.h>
#include <stdio.h>

int main(void) {
    const char *files[] = {"one.wav", "two.wav", "three.wav"};
    for (int i = 0; i < 3; i++) {
        char *title;
        if (Mux_InitMetadata(files[i], &title)) return 1;
        puts(title);
#ifdef MENDED
        Mux_Discard(title);
#endif
    }
}
