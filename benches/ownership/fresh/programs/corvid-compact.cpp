#include <corvid.h>
#include <initializer_list>
#include <memory>

int main() {
    std::unique_ptr<corvid_db, decltype(&corvid_close)> db(corvid_open(nullptr), corvid_close);
    for (auto key : {"pear", "apple", "fig"}) corvid_put(db.get(), key, "1", nullptr);
    return corvid_compact(db.get());
}
