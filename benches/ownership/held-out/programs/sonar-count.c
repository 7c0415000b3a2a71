#include <sonar.h>
#include <stdio.h>

int main(void) { printf("%d\n", sonarGetDeviceCount()); }
