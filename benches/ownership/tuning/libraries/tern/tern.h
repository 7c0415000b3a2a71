#pragma once
#include <stddef.h>

typedef struct tern_state tern_state;
typedef struct {
    int level;
    void *reserved;
} tern_options;

/* Each call makes a state, which tern_global_done takes back. */
tern_state *tern_global_init(void);
int tern_init_once(int flags, tern_state **state);
void tern_global_done(tern_state *state);
int tern_level(const tern_state *state);

/* Gives the state's shared parent with one more reference, for tern_global_done. */
tern_state *tern_peek_default(tern_state *state);

/* The caller gives the result to tern_forget. */
char *tern_get_version(void);
void tern_forget(void *block);

/* Gives zeroed memory, which tern_static_table_reset takes back. */
void *tern_static_table(size_t size);
void tern_static_table_reset(void *table);

void tern_library_setup(tern_options *options);
void tern_library_reset(tern_options *options);

/* Calls the function at most once in a process. */
void tern_run_once(void (*function)(void));

/* Gives a ticket for tern_runtime_stop. */
int tern_runtime_init(void);
void tern_runtime_stop(int ticket);
