#pragma once
#include <cstddef>
#include <functional>
#include <memory>
#include <string>

namespace lumen {
/* The caller gives the bytes to recycle. */
struct Blob {
    const char *bytes;
    std::size_t size;
    int encoding;
};
Blob buildInfo();
void recycle(Blob blob);

class Node {
public:
    /* A node has one holder at first, and lives until it has none. */
    static Node *root();
    virtual Node *sibling() const = 0;
    virtual void hold() = 0;
    virtual void letGo() = 0;
    virtual int depth() const = 0;

protected:
    virtual ~Node() = default;
};

class Font {
public:
    explicit Font(const std::string &family);
    Font(const Font &) = delete;
    ~Font();
    int height() const;

private:
    struct Data;
    Data *data;
};

class Scene {
public:
    static std::unique_ptr<Scene> make();
    static std::shared_ptr<Scene> makeLit();
    /* Calls the function for each tile, on a thread of the library. */
    void render(const std::function<void(int)> &tileDone);
    void prefetch();
    int lights = 0;
};
}
