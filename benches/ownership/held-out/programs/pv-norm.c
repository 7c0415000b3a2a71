#include <pv.h>
#include <stdio.h>

int main(void) {
    double x[] = {1, -7, 3};
    for (int n = 1; n <= 3; n++) {
        double norm = dpvnrm_(&n, x);
        printf("%g\n", norm);
    }
}
