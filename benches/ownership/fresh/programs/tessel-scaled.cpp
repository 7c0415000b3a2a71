#include <iostream>
#include <tessel.h>

int main() {
    auto hexagon = tessel::Mesh::createPolygon(6);
    for (double factor : {0.5, 2.0, 4.0}) {
        tessel::Mesh *copy = hexagon->scaled(factor);
        std::cout << copy->perimeter() << '\n';
#ifdef MENDED
        delete copy;
#endif
    }
}
