#include <pv.h>
#include <stdio.h>

int main(void) {
    double x[] = {1, 2, 3, 4, 5}, sum;
    dpvsum_(&(int){5}, x, &sum);
    printf("%g\n", sum);
}
