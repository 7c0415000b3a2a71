// The shapes of a leak. Each is the program's, and is allocated on the marked line.
#include <stdlib.h>
#include <string.h>

struct node {
    struct node *next;
};

void direct(void) {
    for (int i = 0; i < 3; i++) strdup("label")[0] = 0; // user-bug
}

void indirect(void) {
    struct node *head = malloc(sizeof *head); // user-bug
    head->next = calloc(1, sizeof *head);
}

void cycle(void) {
    struct node *ring[2];
    for (int i = 0; i < 2; i++) ring[i] = malloc(sizeof **ring); // user-bug
    ring[0]->next = ring[1];
    ring[1]->next = ring[0];
}

void two_places(void) {
    direct();
    indirect();
}

void nothing(void) {
    free(malloc(8));
}
