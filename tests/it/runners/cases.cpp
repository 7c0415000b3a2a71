// The same cases for Catch2 and doctest; the command line includes one of them.
#include "planted.h"

TEST_CASE("pool fails") { CHECK(1 == 2); }
TEST_CASE("sum overflows") { overflows(); }
TEST_CASE("pool leaks") { leaks(); }
TEST_CASE("pool is freed") { freed(); }
