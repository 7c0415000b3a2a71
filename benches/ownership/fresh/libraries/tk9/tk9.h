/* The interface of a TK9 token module, which exports only `tk9_entry`. */
#ifndef TK9_H
#define TK9_H

#include <stddef.h>

typedef struct { size_t size; unsigned char bytes[]; } tk9_blob;

typedef struct {
    int (*op_a)(const char *pin);                    /* log in */
    unsigned (*op_b)(const void *data, size_t size); /* checksum */
    tk9_blob *(*op_c)(const char *text);             /* seal; give the result to op_d */
    void (*op_d)(tk9_blob *blob);
} tk9_ops;

typedef const tk9_ops *tk9_entry_fn(void);

#endif
