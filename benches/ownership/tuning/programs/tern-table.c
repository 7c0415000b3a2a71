#include <stdio.h>
#include <tern.h>

static void print_squares(int count) {
    int *squares = tern_static_table(count * sizeof *squares);
    for (int i = 0; i < count; i++) squares[i] = i * i;
    printf("%d\n", squares[count - 1]);
#ifdef MENDED
    tern_static_table_reset(squares);
#endif
}

int main(void) { print_squares(12); }
