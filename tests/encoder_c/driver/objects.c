/* Runs the objects through a life of calls, with each allocation in turn failing once. A refused
 * call is made again, so every run must end with the same files. The arguments are a pixel model
 * and a gallery. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long n_allocations, failing;

static void *faulty_malloc(size_t size) { return ++n_allocations == failing ? NULL : malloc(size); }

#define malloc faulty_malloc
#include "../../../encoder_c/objects/objects.c"
#undef malloc

#define AGAIN(call)                                                                                \
    do {                                                                                           \
        int outcome = (call);                                                                      \
        outcome = outcome == HALFHASH_NO_MEMORY ? (call) : outcome;                                \
        assert(outcome == HALFHASH_DONE);                                                          \
    } while (0)

/* An object that fails to open can only be freed. */
#define MAKE(object, call)                                                                         \
    halfhash_object *object = NULL;                                                                \
    while (!(object = halfhash_object_new()) || (call) != HALFHASH_DONE) {                         \
        assert(n_allocations == failing);                                                          \
        halfhash_object_free(object);                                                              \
    }

enum { SIDE = 64, N_ROWS = 700, N_BYTES = 4 };

typedef struct {
    uint8_t bytes[1 << 17];
    size_t size;
} file;

static file files[2];
static uint8_t noise[SIDE * SIDE];

static uint32_t hash_of_file(halfhash_object *object) {
    AGAIN(halfhash_object_save(object));
    const size_t size = halfhash_object_result_size(object, 0);
    uint32_t hash = 0;
    for (size_t at = 0; at < size; at++)
        hash = hash * 31 + ((const uint8_t *)halfhash_object_result(object, 0))[at];
    halfhash_object_free(object);
    return hash;
}

static int show(halfhash_object *object) {
    return halfhash_object_set_image(object, noise, sizeof noise, SIDE, SIDE, 0, 0, 90);
}

static int extract(halfhash_object *model) {
    const int outcome = show(model);
    return outcome ? outcome : halfhash_object_extract(model, 10);
}

static int add(halfhash_object *gallery, const char *name) {
    const int outcome = show(gallery);
    return outcome ? outcome : halfhash_object_add_picture(gallery, name, strlen(name));
}

static int find(halfhash_object *gallery) {
    const int outcome = show(gallery);
    return outcome ? outcome : halfhash_object_find(gallery, 4);
}

static uint32_t life_of_an_index(void) {
    MAKE(index, halfhash_object_create_index(index, NULL, N_BYTES, 0));
    for (size_t part = 0; part < 2; part++) { /* The second makes it grow, and drop its tables. */
        AGAIN(halfhash_object_add_rows(index, HALFHASH_TYPE_CODE, noise + part, N_ROWS * N_BYTES,
                                       NULL, -1));
        AGAIN(halfhash_object_within(index, noise, 8 * N_BYTES, 32));
        assert(halfhash_object_result_size(index, 0) == 8 * (part + 1) * N_ROWS * sizeof(int64_t));
    }
    const int64_t ids[] = {0, 5};
    AGAIN(halfhash_object_remove_rows(index, ids, 1));
    AGAIN(halfhash_object_search(index, HALFHASH_TYPE_CODE, noise, N_BYTES, INT32_MAX, 1, ids, 2));
    assert(halfhash_object_result_size(index, 0) == sizeof(int64_t));
    assert(halfhash_object_count(index) == 2 * N_ROWS - 1);
    return hash_of_file(index);
}

static uint32_t life_of_galleries(void) {
    MAKE(model, halfhash_object_open(model, HALFHASH_KIND_MODEL, files[0].bytes, files[0].size, 0));
    AGAIN(extract(model));
    MAKE(fresh, halfhash_object_create_gallery(fresh, model, 20));
    halfhash_object_free(model);
    for (char name[] = "a"; name[0] < 's'; name[0]++)
        AGAIN(add(fresh, name));
    AGAIN(find(fresh));
    assert(halfhash_object_find(fresh, 4) == HALFHASH_BAD_ARGUMENT); /* The image was used. */

    MAKE(saved,
         halfhash_object_open(saved, HALFHASH_KIND_GALLERY, files[1].bytes, files[1].size, 0));
    AGAIN(halfhash_object_remove_picture(saved, "wide", 4));
    AGAIN(halfhash_object_pictures(saved));
    assert(halfhash_object_count(fresh) == 18 && halfhash_object_count(saved) == 9);
    return hash_of_file(fresh) + hash_of_file(saved);
}

int main(int n_arguments, char **arguments) {
    for (int at = 1; at < n_arguments; at++) {
        FILE *stream = fopen(arguments[at], "rb");
        files[at - 1].size = fread(files[at - 1].bytes, 1, sizeof files->bytes, stream);
        fclose(stream);
    }
    for (size_t at = 0; at < sizeof noise; at++)
        noise[at] = (uint8_t)(at * at * 2654435761u >> 20);
    const uint32_t expected = life_of_an_index() + life_of_galleries();
    const long total = n_allocations;
    for (failing = 1; failing <= total; failing++) {
        n_allocations = 0;
        assert(life_of_an_index() + life_of_galleries() == expected);
    }
    printf("%ld\n", total);
    return 0;
}
