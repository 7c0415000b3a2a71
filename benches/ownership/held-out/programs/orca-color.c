#include <orca.h>
#include <stdio.h>

int main(void) {
    OrcSurface front, back;
    if (OrcCreateColorSurface(16, &front) || OrcCreateColorSurface(16, &back)) return 1;
    puts("two surfaces");
    OrcUnpin(back);
    OrcUnpin(front);
}
