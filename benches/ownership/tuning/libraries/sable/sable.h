#pragma once
/* sable_lookup gives text that the library owns. */
typedef const char *sable_lookup_fn(int key);
/* The caller gives the result of sable_describe or sable_module_init to sable_release. */
typedef char *sable_describe_fn(int key);
typedef void sable_release_fn(char *text);
