#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SLOTS 8

struct point { double x, y, z; };
struct row { int *cells; int length; };

static const char *volatile word = "pear";
static volatile int six = 6;
int table[SLOTS];

static void *xmalloc(size_t size) {
    void *block = malloc(size);
    if (!block) abort();
    return block;
}

void terminator(void) {
    const char *name = word;
    char *copy = malloc(strlen(name)); // terminator: no-room-for-terminator, `strlen(name) + 1`
    // mended: char *copy = malloc(strlen(name) + 1);
    strcpy(copy, name);
    free(copy);
}

void terminator_by_hand(void) {
    size_t length = strlen(word);
    char *copy = xmalloc(length); // terminator_by_hand: no-room-for-terminator, allocates `length` bytes
    // mended: char *copy = xmalloc(length + 1);
    memcpy(copy, word, length);
    copy[length] = '\0';
    free(copy);
}

void unterminated(void) {
    char *copy = malloc(strlen(word)); // unterminated: no-room-for-terminator, here 4 bytes
    // mended: char *copy = calloc(strlen(word) + 1, 1);
    memcpy(copy, word, strlen(word));
    puts(copy);
    free(copy);
}

/* The size is a length, but that of another string. */
void not_the_terminator(void) {
    const char *longer = word[0] ? "pineapple" : "";
    char *copy = malloc(strlen(word));
    // mended: char *copy = malloc(strlen(longer) + 1);
    strcpy(copy, longer); // not_the_terminator: overrun, writes 10 bytes
    free(copy);
}

void sizeof_pointer(void) {
    struct point *point = malloc(sizeof(point)); // sizeof_pointer: sizeof-pointer, `sizeof *point`
    // mended: struct point *point = malloc(sizeof *point);
    point->y = 1;
    free(point);
}

void sizeof_pointer_type(void) {
    struct point *points = calloc(2, sizeof(struct point *)); // sizeof_pointer_type: sizeof-pointer, `sizeof(struct point *)`
    // mended: struct point *points = calloc(2, sizeof *points);
    points[0].z = 1;
    free(points);
}

/* An array of pointers is rightly sized by a pointer. */
void not_sizeof_pointer(void) {
    char **names = malloc(4 * sizeof(char *));
    names[six - 2] = NULL; // not_sizeof_pointer: overrun, just past the end of the 32-byte block
    // mended:
    free(names);
}

void count_for_bytes(void) {
    int count = six;
    int *cells = malloc(count); // count_for_bytes: count-for-bytes, `count * sizeof *cells`
    // mended: int *cells = malloc(count * sizeof *cells);
    for (int i = 0; i < count; i++) cells[i] = i;
    free(cells);
}

/* The size is in bytes, although no `sizeof` stands in the call. */
void not_a_count(void) {
    size_t bytes = 4 * sizeof(int);
    int *cells = malloc(bytes);
    for (int i = 0; i < six; i++) cells[i] = i; // not_a_count: overrun, `cells[i]`
    // mended:
    free(cells);
}

void bytes_for_count(void) {
    int cells[4];
    for (size_t i = 0; i < sizeof cells; i++) // bytes_for_count: bytes-for-count, `sizeof *cells`
    // mended: for (size_t i = 0; i < sizeof cells / sizeof *cells; i++)
        cells[i] = 1;
}

static void fill(int *cells, int count) {
    for (int i = 0; i <= count; i++) // inclusive: off-by-one, Compare with `<` in place of `<=`
    // mended: for (int i = 0; i < count; i++)
        cells[i] = i;
}

void inclusive(void) {
    int length = six;
    int *cells = malloc(length * sizeof *cells);
    fill(cells, length);
    free(cells);
}

static struct row make_row(int size) {
    struct row row;
    row.cells = calloc(size, sizeof(int));
    row.length = size;
    return row;
}

void inclusive_member(void) {
    struct row row = make_row(six);
    for (int i = 0; i <= row.length; i++) // inclusive_member: off-by-one, lets `i` reach `row.length`
    // mended: for (int i = 0; i < row.length; i++)
        row.cells[i] = i;
    free(row.cells);
}

void inclusive_global(void) {
    for (int i = 0; i <= SLOTS; i++) // inclusive_global: off-by-one, the 32-byte `table`
    // mended: for (int i = 0; i < SLOTS; i++)
        table[i] = i;
}

void weak_check(void) {
    int slots[6] = {0}, at = six;
    if (at > 6) return; // weak_check: off-by-one, Compare with `>=` in place of `>`
    // mended: if (at >= 6) return;
    slots[at] = 1;
}

/* The bound is a last index, and lies far past the end. */
void not_off_by_one(void) {
    int last = six + 3;
    int *cells = malloc(4 * sizeof *cells);
    // mended: int *cells = malloc((last + 1) * sizeof *cells);
    for (int i = 0; i <= last; i++)
        cells[i] = i; // not_off_by_one: overrun, writes 4 bytes just past the end
    free(cells);
}

static void put(char *to, const char *from, size_t length) { memcpy(to, from, length); }

void through_a_helper(void) {
    char *name = malloc(3);
    // mended: char *name = malloc(strlen(word));
    put(name, word, strlen(word)); // through_a_helper: overrun-through-helper, has put go outside the 3-byte block
    free(name);
}

static void put_at(char *to, size_t room, size_t length) {
    memset(to + room / 2, 0, length); // not_a_helper: overrun, put_at writes
    // mended: memset(to + room / 2, 0, length / 2);
}

/* The caller's numbers are right. */
void not_a_helper(void) {
    char *name = malloc(six);
    put_at(name, six, six);
    free(name);
}

void inside_block(void) {
    char *text = strdup(" pear");
    text++;
    // mended:
    free(text); // inside_block: freed-inside-block, points 1 byte into the 6-byte block
}

void negative_size(void) {
    free(xmalloc(six - 8)); // negative_size: impossible-size, -2 bytes
    // mended:
}

static int *slot_of(void) {
// mended: static int *slot_of(void) { static
    int slot = 1;
    int *found = &slot;
    return found; // after_return: local-escapes, The local `slot` escapes from slot_of, which returns a pointer to it
}

void after_return(void) { printf("%d\n", *slot_of()); }

void after_scope(void) {
    int *kept;
    if (six) {
    // mended: {} static int outer[2]; if (six) {
        int inner[2] = {1, 2};
        kept = inner; // after_scope: local-escapes, after its scope has ended
        // mended: memcpy(outer, inner, sizeof inner); kept = outer;
    }
    printf("%d\n", kept[1]);
}

static int parse_value(int depth);

static int parse_list(int depth) {
    return parse_value(depth + 1) + 1; // recursion: runaway-recursion, parse_list calls itself through parse_value
    // mended: return depth > 100 ? 0 : parse_value(depth + 1) + 1;
}

static int parse_value(int depth) {
    char text[16];
    snprintf(text, sizeof text, "%d", depth);
    return parse_list(depth) + text[0];
}

void recursion(void) { parse_value(0); }

/* The stack runs out, but nothing recurs. */
void not_recursion(void) {
    char image[4096 * 4096]; // not_recursion: large-local, `image[4096 * 4096]`
    // mended: char *image = malloc(4096 * 4096);
    memset(image, six, 4096 * 4096);
    // mended: memset(image, six, 4096 * 4096); free(image);
}

static struct point *find_point(int id) { return id == 1 ? calloc(1, sizeof(struct point)) : NULL; }
static double height(struct point *point) { return point->z; }

void unchecked(void) {
    struct point *point = find_point(six); // unchecked: result-not-checked, `find_point(six)` returns null
    printf("%f\n", height(point));
    // mended: if (point) printf("%f\n", height(point));
}

static char *prefix_of(const char *text) {
    char *prefix = malloc(2); // no_end: not-terminated, prefix_of leaves the 2-byte block without a terminator
    // mended: char *prefix = calloc(3, 1);
    return memcpy(prefix, text, 2);
}

void no_end(void) {
    char *prefix = prefix_of(word);
    printf("%zu\n", strlen(prefix));
    free(prefix);
}
