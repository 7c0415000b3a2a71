#include "waymark.h"

#include <algorithm>
#include <deque>

int waymark::hops(const std::vector<std::vector<int>> &roads, int from, int to) {
    int *distance = new int[roads.size()];
    std::fill_n(distance, roads.size(), -1);
    distance[from] = 0;
    for (std::deque<int> queue{from}; !queue.empty(); queue.pop_front()) {
        for (int next : roads[queue.front()]) {
            if (distance[next] >= 0) continue;
            distance[next] = distance[queue.front()] + 1;
            queue.push_back(next);
        }
    }
    int found = distance[to];
#ifdef MENDED
    delete[] distance;
#endif
    return found;
}
