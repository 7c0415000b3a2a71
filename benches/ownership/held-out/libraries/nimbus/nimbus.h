#pragma once
#include <stddef.h>

typedef struct NimbusLoop NimbusLoop;

/* Gives a new loop, which nimbus_part takes back. */
NimbusLoop *nimbus_default_singleton(void);
void nimbus_part(NimbusLoop *loop);
/* Calls the function for each of three ticks. */
void nimbus_spin(NimbusLoop *loop, void (*tick)(NimbusLoop *loop, int number));

/* Gives memory on a 64-byte boundary, which nimbus_shed takes back. */
void *nimbus_constant_pool(size_t size);
void nimbus_shed(void *memory);

/* The library owns the result. */
const char *nimbus_dup_locale(const char *language);
/* Notes an event. The caller gets nothing. */
void nimbus_new_event(NimbusLoop *loop, const char *name);
