#include <ledger.h>
#include <stdio.h>

int main(void) {
    ledger_global_init();
    printf("%.*f\n", ledger_precision(), 12.5);
}
