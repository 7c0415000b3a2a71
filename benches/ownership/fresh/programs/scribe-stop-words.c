#include <scribe.h>
#include <stdio.h>

int main(void) {
    scribe_t *english = scribe_new("english");
    if (!english) return 1;
    printf("%d\n", scribe_count_stop_words(english, "the rise and fall of a kite"));
    scribe_destroy(english);
}
