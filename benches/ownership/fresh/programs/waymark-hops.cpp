#include <iostream>
#include <waymark.h>

int main() {
    const std::vector<std::vector<int>> roads{{1}, {0, 2}, {1, 3}, {2}};
    for (int to = 1; to < 4; to++) std::cout << waymark::hops(roads, 0, to) << '\n';
}
