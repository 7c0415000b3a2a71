#include <pv.h>
#include <stdio.h>

int main(void) {
    int rows, columns;
    dpvgin_(&rows);
    dpvgin_(&columns);
    printf("%d %d\n", rows, columns);
#ifdef MENDED
    dpvgex_(&columns);
#endif
    dpvgex_(&rows);
}
