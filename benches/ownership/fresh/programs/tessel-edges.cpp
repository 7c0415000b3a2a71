#include <iostream>
#include <tessel.h>

struct Segment { tessel::Point from, to; };

struct Collector : tessel::EdgeVisitor {
    std::vector<Segment *> segments;
#ifdef MENDED
    ~Collector() override {
        for (Segment *segment : segments) delete segment;
    }
#endif
    void edge(tessel::Point from, tessel::Point to) override {
        segments.push_back(new Segment{from, to});
    }
};

int main() {
    Collector collector;
    tessel::Mesh::createPolygon(5)->accept(collector);
    std::cout << collector.segments.size() << " edges\n";
}
