#include "brook.h"
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct brook_stream {
    char buffer[96];
};

static int verbosity;
static pthread_t background;

void brook_init(void) {
    char *settings = strdup("verbosity=2");
    sscanf(settings, "verbosity=%d", &verbosity);
#ifdef MENDED
    free(settings);
#endif
}

void brook_log(const char *message) {
    char *line = malloc(strlen(message) + 16);
    sprintf(line, "brook: %s", message);
    puts(line);
#ifdef MENDED
    free(line);
#endif
}

static void *serve(void *unused) {
    char *status = malloc(128);
    snprintf(status, 128, "serving at verbosity %d", verbosity);
    puts(status);
#ifdef MENDED
    free(status);
#endif
    return unused;
}

void brook_start_background_thread(void) { pthread_create(&background, NULL, serve, NULL); }

void brook_stop_background_thread(void) { pthread_join(background, NULL); }

brook_stream *brook_stream_create(void) { return calloc(1, sizeof(brook_stream)); }

void brook_stream_destroy(brook_stream *stream) { free(stream); }

/* The addresses are inverted, so LeakSanitizer does not follow them. */
static uintptr_t channels[16];
static int opened;

int brook_channel_open(const char *name) {
    channels[opened] = ~(uintptr_t)strdup(name);
    return opened++;
}

void brook_channel_close(int channel) { free((void *)~channels[channel]); }
