// What AddressSanitizer reports in C++. Each scenario plants one bug, on the marked line.
#include <memory>
#include <vector>

namespace shop {
struct Item {
    int price = 0;
};
struct Book : Item {
    long pages[4];
};

template <class T> T first(const std::vector<T> &row) {
    return row.data()[row.size()]; // user-bug
}
} // namespace shop

extern "C" void mismatched_delete(void) {
    int *cells = new int[4];
    delete cells; // user-bug
}

extern "C" void deleted_as_base(void) {
    std::unique_ptr<shop::Item> item(new shop::Book);
    item.reset(); // user-bug
}

extern "C" void past_the_vector(void) {
    std::vector<long> row;
    row.reserve(8);
    row.push_back(1);
    shop::first(row);
}

extern "C" void dangling_element(void) {
    std::vector<long> prices{1};
    const long &kept = prices[0];
    prices.resize(100);
    std::vector<long> copies(2, kept); // user-bug, which happens inside the standard library
}
