#include <iostream>
#include <tessel.h>

class Swatch {
public:
    explicit Swatch(const tessel::Mesh &mesh) : material_(mesh.material()) { material_->ref(); }
#ifdef MENDED
    ~Swatch() { material_->unref(); }
#endif
    void print() const { std::cout << material_->name() << '\n'; }

private:
    tessel::Material *material_;
};

int main() {
    for (auto name : {"brushed stainless steel", "oak", "slate"}) {
        auto tile = tessel::Mesh::createPolygon(4);
        auto *material = tessel::Material::named(name);
        tile->setMaterial(material);
        material->unref();
        Swatch(*tile).print();
    }
}
