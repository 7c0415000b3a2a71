#include <scribe.h>
#include <stdio.h>

int main(void) {
    for (int width = 10; width <= 40; width += 10)
        printf("%d\n", scribe_count_lines("a small boat came in on the evening tide", width));
}
