#include <f3.h>
#include <stdio.h>

int main(void) {
    for (int take = 0; take < 3; take++) {
        int unit = f3ua(32);
        if (unit < 0) return 1;
        printf("%d\n", f3uw(unit, take));
#ifdef MENDED
        f3ud(unit);
#endif
    }
}
