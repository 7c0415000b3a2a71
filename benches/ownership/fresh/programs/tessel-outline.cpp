#include <iostream>
#include <tessel.h>

int main() {
    for (double width : {1.0, 2.0, 3.0}) {
        auto mesh = tessel::Mesh::createFromOutline({{0, 0}, {width, 0}, {width, 1}, {0, 0}});
        std::cout << mesh->perimeter() << '\n';
    }
}
