#include <kx.h>
#include <stdio.h>

int main(void) {
    int sum = 0;
    for (int i = 0; i < 6; i++) sum += kx_j9(i);
    printf("%d\n", sum);
}
