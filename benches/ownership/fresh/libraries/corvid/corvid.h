/* An embedded key-value store. Functions that return int give 0 on success. */
#ifndef CORVID_H
#define CORVID_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct corvid_env corvid_env;
typedef struct corvid_db corvid_db;
typedef struct corvid_snapshot corvid_snapshot;
typedef int (*corvid_row_fn)(void *context, const char *key, const char *value);

int corvid_library_init(unsigned page_size, corvid_env **env);
unsigned corvid_page_size(const corvid_env *env);
void corvid_library_end(corvid_env *env);

/* `collation` is NULL for byte order, or "nocase". */
corvid_db *corvid_open(const char *collation);
void corvid_close(corvid_db *db);

/* On failure, sets `*message` unless it is NULL. Pass the message to corvid_free. */
int corvid_put(corvid_db *db, const char *key, const char *value, char **message);
/* The value belongs to the database. */
const char *corvid_get(corvid_db *db, const char *key);
int corvid_append(corvid_db *db, const char *key, const char *suffix);
int corvid_scan(corvid_db *db, corvid_row_fn visit, void *context);
/* Sorts the rows on a background thread, and waits for it. */
int corvid_compact(corvid_db *db);

corvid_snapshot *corvid_snapshot_take(corvid_db *db);
int corvid_snapshot_rows(const corvid_snapshot *snapshot);
void corvid_snapshot_drop(corvid_snapshot *snapshot);

void corvid_free(void *memory);

#ifdef __cplusplus
}
#endif
#endif
