#include <brook.h>
#include <stdio.h>

int main(void) {
    const char *steps[] = {"reading", "sorting", "writing"};
    for (int i = 0; i < 3; i++) brook_log(steps[i]);
}
