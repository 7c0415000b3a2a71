#include "tk9.h"

#include <stdlib.h>
#include <string.h>

struct slot { struct slot *next; char *pin; };

static struct slot *slots;
static unsigned *crc_table;

static int log_in(const char *pin) {
    struct slot *slot = malloc(sizeof *slot);
    if (!slot) return -1;
    *slot = (struct slot){slots, strdup(pin)};
    slots = slot;
    return 0;
}

static unsigned checksum(const void *data, size_t size) {
    if (!crc_table) {
        if (!(crc_table = malloc(256 * sizeof *crc_table))) abort();
        for (unsigned byte = 0; byte < 256; byte++) {
            unsigned value = byte;
            for (int bit = 0; bit < 8; bit++) value = value >> 1 ^ (value & 1 ? 0xedb88320 : 0);
            crc_table[byte] = value;
        }
    }
    unsigned sum = ~0u;
    for (const unsigned char *at = data; size--; at++)
        sum = sum >> 8 ^ crc_table[(sum ^ *at) & 255];
    return ~sum;
}

static tk9_blob *seal(const char *text) {
    size_t size = strlen(text);
    tk9_blob *blob = malloc(sizeof *blob + size);
    if (!blob) return NULL;
    blob->size = size;
    for (size_t at = 0; at < size; at++) blob->bytes[at] = text[at] ^ (slots ? *slots->pin : 0x5c);
    return blob;
}

static void wipe(tk9_blob *blob) {
    explicit_bzero(blob->bytes, blob->size);
    free(blob);
}

#ifdef MENDED
static __attribute__((destructor)) void unload(void) {
    for (struct slot *next; slots; slots = next) {
        next = slots->next;
        free(slots->pin);
        free(slots);
    }
    free(crc_table);
}

#endif
const tk9_ops *tk9_entry(void) {
    static const tk9_ops ops = {log_in, checksum, seal, wipe};
    return &ops;
}
