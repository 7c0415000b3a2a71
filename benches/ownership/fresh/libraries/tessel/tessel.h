// Polygon meshes.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace tessel {

struct Point { double x, y; };

// A new object has one reference, which is its creator's.
class Counted {
public:
    void ref() const { ++count_; }
    void unref() const { if (--count_ == 0) delete this; }

protected:
    virtual ~Counted();

private:
    mutable int count_ = 1;
};

class Material : public Counted {
public:
    static Material *named(const std::string &name);
    const std::string &name() const { return name_; }

private:
    std::string name_;
};

class EdgeVisitor {
public:
    virtual ~EdgeVisitor();
    virtual void edge(Point from, Point to) = 0;
};

class Mesh {
public:
    static std::unique_ptr<Mesh> createPolygon(int sides);
    static std::unique_ptr<Mesh> createFromOutline(const std::vector<Point> &outline);
    ~Mesh();

    // The caller owns the result.
    Mesh *scaled(double factor) const;
    double perimeter() const;
    bool isClosed() const;
    void accept(EdgeVisitor &visitor) const;
    // The mesh takes a reference of its own.
    void setMaterial(Material *material);
    Material *material() const;

private:
    Mesh();
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace tessel
