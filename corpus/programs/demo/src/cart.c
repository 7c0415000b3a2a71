#include "receipt.h"
#include <stdlib.h>

int cart_add(struct cart *cart, int cents) {
    int *first = cart->cents;
    cart->cents = realloc(cart->cents, (cart->count + 1) * sizeof(int));
    cart->cents[cart->count++] = cents;
    return first ? cents - *first : 0;
}

int cart_total(const struct cart *cart, int copies) {
    int total = 0;
    for (int i = 0; i < cart->count; i++) total += cart->cents[i] * copies;
    return total;
}

int cart_discount(int cents, int percent) { return cents - cents / 100 * percent; }
