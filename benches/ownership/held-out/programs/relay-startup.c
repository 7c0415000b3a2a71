#include <relay.h>
#include <stdio.h>

int main(void) { printf("%d\n", RelayStartupOnce()); }
