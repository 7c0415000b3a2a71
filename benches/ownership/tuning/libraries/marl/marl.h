#pragma once
#include <stddef.h>

typedef struct marl_codec marl_codec;

marl_codec *marl_default(void);
marl_codec *marl_create(int quality);
/* As marl_create, but measures the machine on another thread first. */
marl_codec *marl_open(void);
marl_codec *marl_clone(const marl_codec *codec, const char *label);
int marl_quality(const marl_codec *codec);
void marl_destroy(marl_codec *codec);
