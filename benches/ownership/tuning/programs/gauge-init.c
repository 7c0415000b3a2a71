#include <gauge.h>

int main(void) { gauge_init(); }
