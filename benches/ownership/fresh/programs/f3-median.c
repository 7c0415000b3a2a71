#include <f3.h>
#include <stdio.h>

int main(void) {
    const float readings[] = {7, 2, 9, 4, 4, 8, 1};
    for (int n = 3; n <= 7; n++) {
        float median;
        if (f3md(readings, n, &median) < 0) return 1;
        printf("%g\n", median);
    }
}
