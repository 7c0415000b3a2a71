#include "corvid.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ROWS = 64, MAX_KEY = 15 };

struct row { char key[MAX_KEY + 1]; char *value; };
struct corvid_env { unsigned page_size; void *page; };
struct corvid_db { unsigned char order[256]; int count; struct row rows[MAX_ROWS]; };
struct corvid_snapshot { int count; struct row *rows; };

static __attribute__((noinline)) void *must_alloc(size_t size) {
    void *memory = calloc(1, size ? size : 1);
    if (!memory) abort();
    return memory;
}

static char *copy_text(const char *text) { return strcpy(must_alloc(strlen(text) + 1), text); }

int corvid_library_init(unsigned page_size, corvid_env **env) {
    if (page_size & (page_size - 1)) return -1;
    *env = must_alloc(sizeof **env);
    (*env)->page_size = page_size ? page_size : 4096;
    (*env)->page = must_alloc((*env)->page_size);
    return 0;
}

unsigned corvid_page_size(const corvid_env *env) { return env->page_size; }

void corvid_library_end(corvid_env *env) {
    free(env->page);
    free(env);
}

static unsigned char folding[256];

static void build_folding(void) {
    unsigned char *table = must_alloc(sizeof folding);
    for (int byte = 0; byte < 256; byte++) table[byte] = tolower(byte);
    memcpy(folding, table, sizeof folding);
#ifdef MENDED
    free(table);
#endif
}

corvid_db *corvid_open(const char *collation) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (collation && strcmp(collation, "nocase")) return NULL;
    if (collation) pthread_once(&once, build_folding);
    corvid_db *db = must_alloc(sizeof *db);
    for (int byte = 0; byte < 256; byte++) db->order[byte] = collation ? folding[byte] : byte;
    return db;
}

void corvid_close(corvid_db *db) {
    for (int at = 0; at < db->count; at++) free(db->rows[at].value);
    free(db);
}

static struct row *find(corvid_db *db, const char *key) {
    for (int at = 0; at < db->count; at++) {
        const unsigned char *a = (void *)db->rows[at].key, *b = (const void *)key;
        while (*a && db->order[*a] == db->order[*b]) a++, b++;
        if (!*a && !*b) return &db->rows[at];
    }
    return NULL;
}

static int fail(char **message, const char *reason, const char *key) {
    if (message) snprintf(*message = must_alloc(96), 96, "%s: %.40s", reason, key);
    return -1;
}

int corvid_put(corvid_db *db, const char *key, const char *value, char **message) {
    if (strlen(key) > MAX_KEY) return fail(message, "key too long", key);
    if (find(db, key)) return fail(message, "duplicate key", key);
    if (db->count == MAX_ROWS) return fail(message, "no room", key);
    struct row *row = &db->rows[db->count++];
    strcpy(row->key, key);
    row->value = copy_text(value);
    return 0;
}

const char *corvid_get(corvid_db *db, const char *key) {
    struct row *row = find(db, key);
    return row ? row->value : NULL;
}

int corvid_append(corvid_db *db, const char *key, const char *suffix) {
    struct row *row = find(db, key);
    if (!row) return -1;
    char *joined = must_alloc(strlen(row->value) + strlen(suffix) + 1);
    strcat(strcpy(joined, row->value), suffix);
#ifdef MENDED
    free(row->value);
#endif
    row->value = joined;
    return 0;
}

int corvid_scan(corvid_db *db, corvid_row_fn visit, void *context) {
    int stop = 0;
    for (int at = 0; at < db->count && !stop; at++)
        stop = visit(context, db->rows[at].key, db->rows[at].value);
    return stop;
}

static int by_key(const void *a, const void *b) {
    return strcmp(((const struct row *)a)->key, ((const struct row *)b)->key);
}

static void *compactor(void *argument) {
    corvid_db *db = argument;
    size_t size = db->count * sizeof(struct row);
    struct row *run = memcpy(must_alloc(size), db->rows, size);
    qsort(run, db->count, sizeof *run, by_key);
    memcpy(db->rows, run, size);
#ifdef MENDED
    free(run);
#endif
    return NULL;
}

int corvid_compact(corvid_db *db) {
    pthread_t thread;
    return pthread_create(&thread, NULL, compactor, db) || pthread_join(thread, NULL);
}

corvid_snapshot *corvid_snapshot_take(corvid_db *db) {
    corvid_snapshot *snapshot = must_alloc(sizeof *snapshot);
    snapshot->count = db->count;
    snapshot->rows = must_alloc(db->count * sizeof(struct row));
    for (int at = 0; at < db->count; at++) {
        snapshot->rows[at] = db->rows[at];
        snapshot->rows[at].value = copy_text(db->rows[at].value);
    }
    return snapshot;
}

int corvid_snapshot_rows(const corvid_snapshot *snapshot) { return snapshot->count; }

void corvid_snapshot_drop(corvid_snapshot *snapshot) {
    for (int at = 0; at < snapshot->count; at++) free(snapshot->rows[at].value);
    free(snapshot->rows);
    free(snapshot);
}

void corvid_free(void *memory) { free(memory); }
