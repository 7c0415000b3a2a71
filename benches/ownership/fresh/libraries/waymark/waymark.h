#pragma once

#include <vector>

namespace waymark {

// The fewest hops between two places, or -1. `roads[place]` lists the place's neighbours.
int hops(const std::vector<std::vector<int>> &roads, int from, int to);

} // namespace waymark
