// Planted: a use after realloc in cart_add, an overflow in cart_total, and a rounding
// mistake in cart_discount that is no business of a sanitizer's.
#include "receipt.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int expect(int got, int wanted) {
    if (got != wanted) printf("expected %d, got %d\n", wanted, got);
    return got != wanted;
}

static int run(const char *test, struct cart *cart) {
    cart_add(cart, 250);
    if (!strcmp(test, "cart_add")) return expect(cart->count, 1);
    if (!strcmp(test, "cart_grow")) return expect(cart_add(cart, 300), 50);
    if (!strcmp(test, "cart_merge")) return expect(cart_add(cart, 250), 0);
    if (!strcmp(test, "cart_total")) return expect(cart_total(cart, 2), 500);
    if (!strcmp(test, "cart_bulk_order")) return expect(cart_total(cart, 10000000) > 0, 1);
    if (!strcmp(test, "cart_discount")) return expect(cart_discount(250, 10), 225);
    return expect(font_exists(test + strlen("font_")), 1);
}

int main(int argc, char **argv) {
    struct cart cart = {0};
    int failed = argc != 2 || run(argv[1], &cart);
    free(cart.cents);
    return failed;
}
