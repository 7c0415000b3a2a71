#include <atlas.h>
#include <cstdio>

int main() { std::printf("%d\n", atlas::regionCount()); }
