#include <heron.h>
#include <iostream>

int main() { std::cout << heron::unitCount() << " units\n"; }
