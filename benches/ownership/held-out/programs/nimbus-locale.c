#include <nimbus.h>
#include <stdio.h>

int main(void) {
    const char *locale = nimbus_dup_locale("french");
    puts(locale);
    locale = nimbus_dup_locale("italian");
    puts(locale);
}
