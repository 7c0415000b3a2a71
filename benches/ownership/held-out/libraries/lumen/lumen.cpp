#include "lumen.h"
#include <cstring>
#include <future>
#include <thread>
#include <vector>

namespace lumen {
namespace {
struct Branch final : Node {
    Node *sibling() const override { return new Branch; }
    void hold() override { holders++; }
    void letGo() override {
        if (!--holders) delete this;
    }
    int depth() const override { return path.size(); }
    int holders = 1;
    std::vector<int> path{0, 1};
};

int defaultLights() {
    auto *volatile presets = new std::vector<std::string>{"a key light from the left", "fill"};
    int count = presets->size();
#ifdef MENDED
    delete presets;
#endif
    return count;
}
}

Blob buildInfo() { return {std::strcpy(new char[12], "lumen 4.2.0"), 11, 0}; }

void recycle(Blob blob) { delete[] blob.bytes; }

Node *Node::root() { return new Branch; }

struct Font::Data {
    std::string family;
    int *widths;
};

Font::Font(const std::string &family) : data(new Data{family, new int[96]()}) {}

Font::~Font() {
#ifdef MENDED
    delete[] data->widths;
#endif
    delete data;
}

int Font::height() const { return data->family.size() + data->widths[0]; }

std::unique_ptr<Scene> Scene::make() { return std::make_unique<Scene>(); }

std::shared_ptr<Scene> Scene::makeLit() {
    static const int lights = defaultLights();
    auto scene = std::make_shared<Scene>();
    scene->lights = lights;
    return scene;
}

void Scene::render(const std::function<void(int)> &tileDone) {
    std::thread([&] {
        for (int tile = 0; tile < 4; tile++) tileDone(tile);
    }).join();
}

void Scene::prefetch() { lights += std::async(std::launch::async, defaultLights).get(); }
}
