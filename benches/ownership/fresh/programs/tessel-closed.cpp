#include <iostream>
#include <tessel.h>

int main() {
    for (int sides = 2; sides < 6; sides++)
        std::cout << sides << ' ' << tessel::Mesh::createPolygon(sides)->isClosed() << '\n';
}
