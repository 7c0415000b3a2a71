// Built into both a program and its library, this defines one global twice.
int limits[4] = {1, 2, 3, 4}; // user-bug
