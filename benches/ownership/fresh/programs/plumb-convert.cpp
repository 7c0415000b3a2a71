#include <iostream>
#include <plumb.h>

int main() { std::cout << plumb::toMetres(6, "ft") << '\n'; }
