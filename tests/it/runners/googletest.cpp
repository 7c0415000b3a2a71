#include "planted.h"

#include <gtest/gtest.h>

TEST(Pool, Passes) {}
TEST(Pool, Leaks) { leaks(); }
TEST(Pool, Skips) { GTEST_SKIP(); }

struct Sum : testing::TestWithParam<int> {};
TEST_P(Sum, Overflows) {
    if (GetParam() == 2) overflows();
    EXPECT_NE(GetParam(), 3);
}
INSTANTIATE_TEST_SUITE_P(Small, Sum, testing::Values(1, 2, 3));

template <class> struct Typed : testing::Test {};
TYPED_TEST_SUITE(Typed, testing::Types<int>);
TYPED_TEST(Typed, Fails) { FAIL(); }

TEST(Last, Freed) { freed(); }
