#include <f3.h>
#include <stdio.h>

static float median_square(int n) {
    float median, *squares = f3vec(1, n);
    for (int at = 1; at <= n; at++) squares[at] = at * at;
    f3md(squares + 1, n, &median);
#ifdef MENDED
    f3vx(squares);
#endif
    return median;
}

int main(void) {
    for (int n = 4; n <= 8; n += 2) printf("%g\n", median_square(n));
}
