/* An object, and what the files of this layer share. */
#ifndef HALFHASH_OBJECTS_OBJECT_H
#define HALFHASH_OBJECTS_OBJECT_H

#include "../src/encode/embedded.h"
#include "halfhash_objects.h"

/* A freestanding build has no stdlib.h, and brings these two itself. */
#if __STDC_HOSTED__
#include <stdlib.h>
#else
void *malloc(size_t size);
void free(void *memory);
#endif

enum { OBJECTS_RESULTS = 3, OBJECTS_WORK = OBJECTS_RESULTS, OBJECTS_TURNED, OBJECTS_BUFFERS };

typedef struct {
    void *bytes;
    size_t size, capacity;
} objects_buffer;

struct halfhash_object {
    int kind;
    uint32_t cpu;
    const uint8_t *file; /* until the first change */
    size_t file_size;
    void *own_file, *memory;
    halfhash_model model; /* Its header is NULL if there is none. */
    size_t n_bytes;
    const halfhash_encoder *encoder;
    const halfhash_index *index;
    const halfhash_gallery *gallery;

    const halfhash_tables *tables;
    void *tables_memory;
    int32_t tables_radius;
    uint64_t scanned; /* rows, by look-ups since the tables were built */

    halfhash_image image; /* Its pixels are NULL once it is used. */
    objects_buffer buffers[OBJECTS_BUFFERS];
    char message[160];
};

/* Returns from the caller, unless the outcome is HALFHASH_DONE. */
#define OBJECTS_TRY(call)                                                                          \
    do {                                                                                           \
        const int outcome = (call);                                                                \
        if (outcome != HALFHASH_DONE)                                                              \
            return outcome;                                                                        \
    } while (0)

#endif
