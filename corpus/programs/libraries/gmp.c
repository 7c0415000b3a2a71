// build: gcc -lgmp
#include <gmp.h>

void number_not_cleared(void) {
    mpz_t number;
    mpz_init_set_ui(number, 7); // user-bug: needs mpz_clear
}
