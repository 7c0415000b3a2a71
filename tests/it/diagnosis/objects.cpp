#include <cstdio>
#include <cstdlib>
#include <functional>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

static std::string greeting() { return std::string(40, 'h'); }
static std::string initials() { return "jd"; }

void across_growth() {
    std::vector<int> scores{1, 2};
    int &first = scores[0]; // across_growth: kept-across-growth, push_back grows `scores`
    scores.push_back(3);
    std::printf("%d\n", first);
    // mended: std::printf("%d\n", scores[0]);
}

void iterator_across_growth() {
    std::vector<int> scores{1, 2};
    auto best = scores.begin(); // iterator_across_growth: kept-across-growth, takes `best`
    scores.resize(50);
    *best = 4;
    // mended: best = scores.begin(); *best = 4;
}

void while_iterating() {
    std::vector<int> jobs{1, 2};
    for (int job : jobs) {
    // mended: for (int job : std::vector<int>(jobs)) {
        jobs.push_back(job); // while_iterating: changed-while-iterating, changes `jobs` with push_back
    }
}

void across_erase() {
    std::list<int> jobs{1, 2};
    for (auto job = jobs.begin(); job != jobs.end(); ++job) { // across_erase: kept-across-erase, erase destroys its element of `jobs`
    // mended: for (auto job = jobs.begin(); job != jobs.end();) {
        jobs.erase(job);
        // mended: job = jobs.erase(job);
    }
}

/* The vector has grown, but the block is one that the program deletes. */
void not_the_container() {
    std::vector<int *> owned;
    int *first = new int(1);
    owned.push_back(first);
    delete first; // not_the_container: freed-then-used, frees `first`
    std::printf("%d\n", *first);
    // mended:
}

void c_str_of_temporary() {
    const char *text = greeting().c_str(); // c_str_of_temporary: view-of-temporary, the temporary `greeting()`
    // mended: std::string kept = greeting(); const char *text = kept.c_str();
    std::printf("%c\n", text[0]);
}

void short_temporary() {
    const char *text = initials().c_str(); // short_temporary: view-of-temporary, `initials().c_str()`
    // mended: std::string kept = initials(); const char *text = kept.c_str();
    std::printf("%c\n", text[0]);
}

void view_of_temporary() {
    std::string_view text = greeting() + "!"; // view_of_temporary: view-of-temporary, `greeting() + "!"`
    // mended: std::string text = greeting() + "!";
    std::printf("%c\n", text[0]);
}

/* The string has a name, and its scope ends. */
void not_a_temporary() {
    const char *text;
    {
    // mended:
        std::string name = greeting();
        text = name.c_str(); // not_a_temporary: local-escapes, stores a pointer to it in `text`
    }
    // mended:
    std::printf("%c\n", text[0]);
}

struct Buffer {
    explicit Buffer(int size) : bytes(new char[size]()) {}
    ~Buffer() { delete[] bytes; } // owner_copied: owner-copied, Two Buffer objects
    char *bytes;
    // mended: char *bytes; Buffer(const Buffer &) : bytes(new char[8]()) {}
};

void owner_copied() {
    Buffer first(8);
    Buffer second = first;
}

struct Handle {
    Handle() : slot(new int) {}
    Handle(Handle &&other) : slot(other.slot) {} // moved_badly: shallow-copy, copies the pointer `slot`
    // mended: Handle(Handle &&other) : slot(other.slot) { other.slot = nullptr; }
    ~Handle() { delete slot; }
    int *slot;
};

void moved_badly() {
    Handle first;
    Handle second(std::move(first));
}

/* One object is deleted twice, and none is copied. */
void not_copied() {
    Buffer *buffer = new Buffer(8);
    delete buffer; // not_copied: freed-then-used-below, frees `buffer`
    // mended: delete buffer; buffer = nullptr;
    delete buffer;
}

void array_delete() {
    int *cells = new int[4];
    delete cells; // array_delete: wrong-release, releases `cells` with delete at line 121, but array_delete made it with new[]
    // mended: delete[] cells;
}

void free_of_new() {
    int *cell = new int;
    std::free(cell); // free_of_new: wrong-release, Release it with `delete`
    // mended: delete cell;
}

void smart_array() {
    std::unique_ptr<int> cells(new int[4]); // smart_array: wrong-deleter, unique_ptr<T[]>
    // mended: std::unique_ptr<int[]> cells(new int[4]);
}

struct Shape { int sides; };
// mended: struct Shape { int sides; virtual ~Shape() {} };
struct Circle : Shape { double radius[4]; };

void as_base() {
    Shape *shape = new Circle;
    delete shape; // as_base: deleted-as-base, Give `Shape` a virtual destructor
}

void one_for_many() {
    int count = 8;
    int *cells = new int(count); // one_for_many: one-for-many, whose value is `count`
    // mended: int *cells = new int[count];
    cells[1] = 1;
    delete cells;
    // mended: delete[] cells;
}

void past_a_vector() {
    std::vector<int> cells(4);
    for (size_t i = 0; i <= cells.size(); ++i) // past_a_vector: off-by-one, `i <= cells.size()`
    // mended: for (size_t i = 0; i < cells.size(); ++i)
        cells[i] = 1;
}

struct Person { std::shared_ptr<Person> partner; std::shared_ptr<Person> admirer; };
// mended: struct Person { std::shared_ptr<Person> partner; std::weak_ptr<Person> admirer; };

void shared_cycle() {
    auto ann = std::make_shared<Person>();
    auto bob = std::make_shared<Person>();
    ann->partner = bob;
    bob->admirer = ann; // shared_cycle: cycle-of-shared-owners, `ann->partner = bob` and `bob->admirer = ann`
}

struct Label {
    Label() : text(new char[8]) {}
    ~Label() { // destructor_forgets: member-not-released, in its `text`
    // mended: ~Label() { delete[] text;
        std::puts("gone");
    }
    char *text;
};

void destructor_forgets() { Label label; }

static std::function<int()> counter() {
    int count = 0;
    return [&] { return count + 1; }; // captured: local-escapes, returns a lambda that refers to it
    // mended: return [=] { return count + 1; };
}

void captured() { std::printf("%d\n", counter()()); }

void across_append() {
    std::string text = greeting();
    const char *start = text.c_str(); // across_append: kept-across-growth, grows `text`
    text += greeting();
    std::printf("%c\n", start[0]);
    // mended: std::printf("%c\n", text[0]);
}

struct Counter {
    void bump() { total = total + 1; }
    int total;
};

void null_object() {
    Counter *counter = nullptr;
    counter->bump(); // null_object: null-object, calls bump on `counter`
    // mended: if (counter) counter->bump();
}
