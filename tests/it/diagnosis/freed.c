#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct node { int value; struct node *next; };
struct item { char *name; };
struct stack { int *cells; int count; };
struct cache { struct node *newest; };

static struct node *push(struct node *next) {
    struct node *node = calloc(1, sizeof *node);
    node->next = next;
    return node;
}

static void node_free(struct node *node) { free(node); }

void plain(void) {
    int *score = calloc(2, sizeof *score);
    free(score); // plain: freed-then-used, frees `score` at line 20, then reads it at line 22
    // mended: printf("%d", score[1]);
    printf("%d\n", score[1]);
    // mended: free(score);
}

void through_a_wrapper(void) {
    struct node *head = push(NULL);
    node_free(head); // through_a_wrapper: freed-then-used, frees `head` through node_free
    // mended: head->value = 1;
    head->value = 1;
    // mended: node_free(head);
}

static char *copy_name(const char *name) { return strdup(name); }

static void rename_item(struct item *item) {
    char *copy;
    free(item->name); // passed_on: freed-then-passed-on, `item->name` at line 38, then passes it to copy_name
    // mended: copy = copy_name(item->name);
    copy = copy_name(item->name);
    // mended: free(item->name);
    item->name = copy;
}

void passed_on(void) {
    struct item item = { strdup("pear") };
    rename_item(&item);
    free(item.name);
}

void list_node(void) {
    struct node *head = push(push(NULL));
    for (struct node *at = head; at; at = at->next)
    // mended: for (struct node *at = head, *next; at && (next = at->next, 1); at = next)
        free(at); // list_node: node-read-after-free, list node `at`
}

void list_node_in_a_while(void) {
    struct node *at = push(push(NULL));
    while (at != NULL) {
    // mended: while (at != NULL) { struct node *next = at->next;
        node_free(at); // list_node_in_a_while: node-read-after-free, reads `at->next`
        at = at->next;
        // mended: at = next;
    }
}

/* It reads a node in a loop, but not to find the next. */
void not_a_step(void) {
    struct node *at = push(NULL);
    while (at != NULL) {
        struct node *next = at->next;
        free(at); // not_a_step: freed-then-used, frees `at`
        printf("%d\n", at->value);
        // mended:
        at = next;
    }
}

static void grow(struct stack *stack) {
    stack->count *= 2;
    stack->cells = realloc(stack->cells, stack->count * sizeof *stack->cells);
}

void across_realloc(void) {
    struct stack stack = { calloc(4, sizeof(int)), 4 };
    int *top = &stack.cells[3]; // across_realloc: kept-across-realloc, takes `top`
    grow(&stack);
    *top = 7;
    // mended: top = &stack.cells[3]; *top = 7;
    free(stack.cells);
}

void old_pointer(void) {
    char *text = calloc(4, 1); // old_pointer: kept-across-realloc, takes `text`
    char *larger = realloc(text, 400);
    text[0] = 'a';
    // mended: text = larger; text[0] = 'a';
    free(larger);
}

static void widen(char *text) {
// mended: static char *widen(char *text) {
    text = realloc(text, 400); // result_lost: realloc-result-lost, parameter `text`
    text[399] = 0;
    // mended: return text;
}

void result_lost(void) {
    char *text = calloc(4, 1);
    widen(text);
    // mended: text = widen(text);
    puts(text);
    free(text);
}

/* The block has been reallocated, but what frees it is `free`. */
void not_moved(void) {
    char *text = calloc(4, 1);
    text = realloc(text, 400);
    free(text); // not_moved: freed-then-used, frees `text`
    text[0] = 'a';
    // mended:
}

void twice(void) {
    char *name = strdup("pear");
    free(name); // twice: freed-twice, frees it again at line 130
    // mended: free(name); name = NULL;
    free(name);
}

static void evict(struct cache *cache) {
    free(cache->newest); // not_cleared: freed-and-not-cleared, `cache->newest`
    // mended: free(cache->newest); cache->newest = NULL;
}

static int peek(struct cache *cache) {
    struct node *node = cache->newest;
    return node ? node->value : 0;
}

void not_cleared(void) {
    struct cache cache = { push(NULL) };
    evict(&cache);
    printf("%d\n", peek(&cache));
}

void across_a_call(void) {
    struct cache cache = { push(NULL) };
    struct node *held = cache.newest;
    // mended: int value = cache.newest->value;
    evict(&cache); // across_a_call: kept-across-call, keeps `held` across its call to evict
    printf("%d\n", held->value);
    // mended: printf("%d\n", value);
}
