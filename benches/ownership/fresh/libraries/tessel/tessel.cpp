#include "tessel.h"

#include <cmath>
#include <set>
#include <utility>

namespace tessel {
namespace {

struct HalfEdge {
    Point origin;
#ifdef MENDED
    std::weak_ptr<HalfEdge> next;
#else
    std::shared_ptr<HalfEdge> next;
#endif
};

class Welder {
public:
    bool isNew(Point point) { return seen_.emplace(point.x, point.y).second; }

private:
    std::set<std::pair<double, double>> seen_;
};

} // namespace

struct Mesh::Impl {
    std::vector<Point> points;
    Material *material = nullptr;
};

Counted::~Counted() = default;
EdgeVisitor::~EdgeVisitor() = default;

Material *Material::named(const std::string &name) {
    auto *material = new Material;
    material->name_ = name;
    return material;
}

Mesh::Mesh() : impl_(new Impl) {}

Mesh::~Mesh() {
    if (impl_->material) impl_->material->unref();
}

std::unique_ptr<Mesh> Mesh::createPolygon(int sides) {
    std::unique_ptr<Mesh> mesh(new Mesh);
    for (int side = 0; side < sides; side++) {
        double angle = 2 * M_PI * side / sides;
        mesh->impl_->points.push_back({std::cos(angle), std::sin(angle)});
    }
    return mesh;
}

std::unique_ptr<Mesh> Mesh::createFromOutline(const std::vector<Point> &outline) {
    std::unique_ptr<Mesh> mesh(new Mesh);
    auto *welder = new Welder;
    for (Point point : outline)
        if (welder->isNew(point)) mesh->impl_->points.push_back(point);
#ifdef MENDED
    delete welder;
#endif
    return mesh;
}

Mesh *Mesh::scaled(double factor) const {
    auto *mesh = new Mesh;
    for (Point point : impl_->points)
        mesh->impl_->points.push_back({point.x * factor, point.y * factor});
    mesh->setMaterial(impl_->material);
    return mesh;
}

double Mesh::perimeter() const {
    struct Sum : EdgeVisitor {
        double length = 0;
        void edge(Point a, Point b) override { length += std::hypot(a.x - b.x, a.y - b.y); }
    } sum;
    accept(sum);
    return sum.length;
}

bool Mesh::isClosed() const {
    std::vector<std::shared_ptr<HalfEdge>> ring;
    for (Point point : impl_->points) ring.push_back(std::make_shared<HalfEdge>(HalfEdge{point}));
    for (std::size_t at = 0; at < ring.size(); at++) ring[at]->next = ring[(at + 1) % ring.size()];
    return ring.size() > 2 && std::shared_ptr<HalfEdge>(ring.back()->next) == ring.front();
}

void Mesh::accept(EdgeVisitor &visitor) const {
    const auto &points = impl_->points;
    for (std::size_t at = 0; at < points.size(); at++)
        visitor.edge(points[at], points[(at + 1) % points.size()]);
}

void Mesh::setMaterial(Material *material) {
    if (material) material->ref();
    if (impl_->material) impl_->material->unref();
    impl_->material = material;
}

Material *Mesh::material() const { return impl_->material; }

} // namespace tessel
