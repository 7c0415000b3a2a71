#include <limits.h>
#include <stdio.h>
#include <string.h>

static volatile int large = 100000, zero = 0, forty = 40, least = INT_MIN;

void product(void) {
    int width = large, height = large;
    long long area = width * height; // product: int-overflow, 100000 * 100000, in `width * height` at line 9, which does not fit type int
    // mended: long long area = (long long)width * height;
    printf("%lld\n", area);
}

void wide_sum(void) {
    long total = LONG_MAX - zero;
    total += large; // wide_sum: wide-overflow, does not fit type long
    // mended: if (__builtin_add_overflow(total, large, &total)) return;
    printf("%ld\n", total);
}

void negation(void) {
    int value = least;
    printf("%u\n", -value); // negation: negation-overflow, negates -2147483648
    // mended: printf("%u\n", -(unsigned)value);
}

void top_byte(void) {
    unsigned char byte = 200 + zero;
    printf("%u\n", byte << 24); // top_byte: shift-overflow, Cast `byte` to an unsigned type
    // mended: printf("%u\n", (unsigned)byte << 24);
}

void negative_shift(void) {
    int delta = zero - 3;
    printf("%d\n", delta << 2); // negative_shift: shift-of-negative, the negative value -3
    // mended: printf("%u\n", (unsigned)delta << 2);
}

void far_shift(void) {
    int bit = forty;
    unsigned long long mask = 1 << bit; // far_shift: shift-too-far, Keep `bit` below 32
    // mended: unsigned long long mask = (unsigned long long)1 << bit;
    printf("%llu\n", mask);
}

void by_zero(void) {
    int total = large, count = zero;
    printf("%d\n", total / count); // by_zero: division-by-zero, `count` is 0
    // mended: if (count != 0) printf("%d\n", total / count);
}

void far_index(void) {
    static struct { int slots[4]; int more[60]; } table;
    int at = forty;
    table.slots[at] = 1; // far_index: index-out-of-bounds, `at` is at least 0 and below 4
    // mended: if (at >= 0 && at < 4) table.slots[at] = 1;
}

void inclusive(void) {
    static struct { int slots[4]; int more[4]; } table;
    for (int i = 0; i <= 4; i++) // inclusive: off-by-one, `i <= 4`
    // mended: for (int i = 0; i < 4; i++)
        table.slots[i] = 1;
}

void misaligned(void) {
    _Alignas(8) char packet[8] = {0};
    int length = *(int *)(packet + 1 + zero); // misaligned: misaligned-access, aligned to the 4 bytes
    // mended: int length; memcpy(&length, packet + 1 + zero, sizeof length);
    printf("%d\n", length);
}

void too_large(void) {
    double ratio = 1e10 * large;
    int percent = (int)ratio; // too_large: float-out-of-range, converts 1e+15 to type int
    // mended: int percent = ratio < INT_MAX ? (int)ratio : INT_MAX;
    printf("%d\n", percent);
}
