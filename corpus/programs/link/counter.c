int counter_add(int *counter, int step) { return *counter += step; }
