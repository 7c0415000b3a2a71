#include <pv.h>
#include <stdio.h>

int main(void) {
    long pt[64] = {0};
    int n = 3, info;
    double x[] = {1, 2, 3};
    dpvfac_(&(int){1}, pt, &n, &info);
    for (int step = 0; step < 4; step++) dpvsol_(pt, x, &info);
    dpvfac_(&(int){-1}, pt, &n, &info);
    printf("%g\n", x[0]);
}
