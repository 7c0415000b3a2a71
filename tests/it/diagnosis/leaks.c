#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct user { char *name; char *mail; };
struct link { struct link *next; };

static volatile int bad = 1;

static void *xmalloc(size_t size) {
    void *block = malloc(size);
    if (!block) abort();
    return block;
}

static char *join(const char *a, const char *b) {
    char *both = xmalloc(strlen(a) + strlen(b) + 1);
    return strcat(strcpy(both, a), b);
}

static char *path_of(const char *name) {
    char *path = xmalloc(strlen(name) + 2);
    sprintf(path, "/%s", name);
    return path;
}

void past_wrappers(void) {
    char *path = path_of("etc"); // past_wrappers: never-released, gets 5 bytes from path_of
    puts(path);
    // mended: puts(path); free(path);
}

void dropped(void) {
    puts(join("a", "b")); // dropped: result-dropped, `join("a", "b")`
    // mended: char *both = join("a", "b"); puts(both); free(both);
}

static int check(void) {
    char *line = malloc(32);
    if (line == NULL) return -1;
    if (bad) {
        return -2; // early_return: early-exit, the early return at line 42 skips line 45
        // mended: free(line); return -2;
    }
    free(line);
    return 0;
}

void early_return(void) { check(); }

static struct user *load_user(void) {
    struct user *user = calloc(1, sizeof *user);
    if (!user) return NULL;
    if (bad) return NULL; // in_a_maker: early-exit, where that is handed on
    // mended: if (bad) { free(user); return NULL; }
    return user;
}

void in_a_maker(void) { free(load_user()); }

void by_goto(void) {
    char *line = malloc(32);
    if (bad) goto out; // by_goto: early-exit, the early goto
    // mended: if (bad) { free(line); goto out; }
    free(line);
out:
    puts("done");
}

/* It returns early, but only without a block or after the release. */
void not_early(void) {
    char *line = malloc(32);
    if (!line) return;
    if (!bad) {
        free(line);
        return;
    }
    char *other = malloc(16); // not_early: never-released, keeps them in `other`
    other[0] = 0;
    free(line);
    // mended: free(line); free(other);
}

void overwritten(void) {
    char *text = strdup("old");
    puts(text);
    text = strdup("new"); // overwritten: pointer-overwritten, overwrites `text` at line 87
    // mended: free(text); text = strdup("new");
    free(text);
}

void each_round(void) {
    char *text = NULL;
    for (int i = 0; i < 3; i++) {
        text = malloc(8); // each_round: overwritten-each-round, 16 bytes in 2 blocks
        // mended: free(text); text = malloc(8);
    }
    free(text);
}

/* The variable gets a second value, but only after the release of the first. */
void not_overwritten(void) {
    char *text = strdup("old");
    free(text);
    text = strdup("new"); // not_overwritten: never-released, keeps them in `text`
    puts(text);
    // mended: free(text);
}

static void user_free(struct user *user) {
    free(user->name);
    free(user); // forgotten_member: member-not-released, in its `user->mail`
    // mended: free(user->mail); free(user);
}

static void set_name(struct user *user, const char *name) {
    user->name = strdup(name); // set_twice: member-overwritten, overwrites `user->name`
    // mended: free(user->name); user->name = strdup(name);
}

void set_twice(void) {
    struct user *user = calloc(1, sizeof *user);
    set_name(user, "ann");
    set_name(user, "bob");
    user_free(user);
}

void forgotten_member(void) {
    struct user *user = calloc(1, sizeof *user);
    user->mail = strdup("a@b");
    user_free(user);
}

static int read_line(char **line) {
    *line = strdup("text");
    return 0;
}

void through_a_parameter(void) {
    char *line;
    if (read_line(&line) != 0) return; // through_a_parameter: never-released, from read_line
    puts(line);
    // mended: free(line);
}

/* A cycle, but of plain pointers. */
void not_shared(void) {
    struct link *a = malloc(sizeof *a);
    struct link *b = malloc(sizeof *b);
    a->next = b;
    b->next = a; // not_shared: cycle, point to each other
    // mended: free(a); free(b);
}

struct table { int *slots; int size; };
struct shape { int sides; };
struct square { struct shape shape; int side; };

static void table_fill(struct table *table) { table->slots = calloc(table->size, sizeof(int)); }

static void table_grow(struct table *table) {
    int *old = table->slots; // old_member: old-member-not-released, puts `table->slots` aside
    table->size *= 2;
    table_fill(table);
    table->slots[0] = old[0];
    // mended: table->slots[0] = old[0]; free(old);
}

void old_member(void) {
    struct table table = { NULL, 4 };
    table_fill(&table);
    table_grow(&table);
    free(table.slots);
}

static struct shape *square(void) {
    struct square *made = calloc(1, sizeof *made);
    return &made->shape;
}

void by_its_base(void) {
    struct shape *shape = square(); // by_its_base: never-released, from square
    shape->sides = 4;
    // mended: free(shape);
}

struct tree { struct tree *parent, *child; };

static struct tree *branch(struct tree *parent, int depth) {
    struct tree *tree = calloc(1, sizeof *tree);
    tree->parent = parent;
    if (depth > 0) tree->child = branch(tree, depth - 1);
    return tree;
}

/* Each block is in a cycle, but the mistake is that nothing frees the tree. */
void not_the_cycle(void) {
    struct tree *root = branch(NULL, 1); // not_the_cycle: never-released, keeps them in `root`
    printf("%p\n", (void *)root->child);
    // mended: free(root->child); free(root);
}

struct journal { char *page; };

static void journal_reset(struct journal *journal) {
    free(journal->page);
    journal->page = malloc(8);
}

static void journal_destroy(struct journal *journal) {
    journal_reset(journal); // too_late: made-while-destroying, calls journal_reset
    // mended: free(journal->page);
}

void too_late(void) {
    struct journal journal = { NULL };
    journal_destroy(&journal);
}
