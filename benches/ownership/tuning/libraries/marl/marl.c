#include "marl.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct marl_codec {
    int quality;
};

static int best_step;

__attribute__((noipa)) static int *marl_table_new(int size) {
    int *table = malloc(size * sizeof *table);
    for (int i = 0; i < size; i++) table[i] = i * i % 251 + 1;
    return table;
}

static marl_codec *allocate(int quality) {
    marl_codec *codec = malloc(sizeof *codec);
    codec->quality = quality;
    return codec;
}

marl_codec *marl_default(void) { return allocate(5); }

marl_codec *marl_create(int quality) {
    if (!best_step) {
        int *table = marl_table_new(256);
        best_step = table[quality & 255];
#ifdef MENDED
        free(table);
#endif
    }
    return allocate(quality);
}

static void *marl_job_create(void *quality) {
    int *samples = marl_table_new(32);
    *(int *)quality = samples[7];
#ifdef MENDED
    free(samples);
#endif
    return NULL;
}

marl_codec *marl_open(void) {
    pthread_t worker;
    int quality;
    pthread_create(&worker, NULL, marl_job_create, &quality);
    pthread_join(worker, NULL);
    return allocate(quality);
}

marl_codec *marl_clone(const marl_codec *codec, const char *label) {
    char *key = strdup(label);
    int bonus = strtok(key, ":") != NULL;
#ifdef MENDED
    free(key);
#endif
    return allocate(codec->quality + bonus);
}

int marl_quality(const marl_codec *codec) { return codec->quality; }

void marl_destroy(marl_codec *codec) { free(codec); }
