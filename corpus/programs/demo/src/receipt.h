#pragma once

struct cart {
    int *cents;
    int count;
};

// Adds an item, and returns how much dearer it is than the first.
int cart_add(struct cart *cart, int cents);
int cart_total(const struct cart *cart, int copies);
int cart_discount(int cents, int percent);
int font_exists(const char *family);
