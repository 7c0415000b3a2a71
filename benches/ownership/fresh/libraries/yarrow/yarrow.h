/* Logging. YARROW_LEVEL in the environment sets the lowest level that is written. */
#ifndef YARROW_H
#define YARROW_H

enum yarrow_level { YARROW_DEBUG, YARROW_INFO, YARROW_ERROR };

void yarrow_log(enum yarrow_level level, const char *text);

#endif
