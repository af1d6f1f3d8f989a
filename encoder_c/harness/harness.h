/* What the timing harness needs from a platform, and from the generated harness_data.c. */
#ifndef HALFHASH_HARNESS_H
#define HALFHASH_HARNESS_H

#include <stddef.h>
#include <stdint.h>

/* A count that only rises, and its unit, such as "ns" or "cycles". */
uint64_t harness_clock(void);
extern const char harness_clock_unit[];

void harness_write(const char *text);

/* Bits of enum halfhash_cpu that the runtime cannot find by itself. */
uint32_t harness_os_features(void);

/* Not 0 when an emulator is counting instructions. Each job then runs once, with no clock. */
int harness_is_counted(void);

typedef enum { HARNESS_UINT8, HARNESS_INT8, HARNESS_INT16, HARNESS_FLOAT32 } harness_type;

typedef struct {
    const uint8_t *model, *projection; /* Blobs. A projection too large to hold is NULL. */
    size_t model_size, projection_size;

    const void *rows;
    size_t n_rows;
    harness_type type;
    const uint8_t *host_codes;
    const uint8_t *sure_bits; /* 0 for a bit within the float margin, which may differ */

    const uint8_t *queries, *database; /* n_codes each */
    size_t n_codes;
    /* Among the first n_checked of each side, the index that each query matches, or -1. */
    const int32_t *host_matches;
    size_t n_checked;

    /* Room for n_rows codes, for n_codes hits, and for one encoder. */
    uint8_t *codes;
    void *hits, *memory;
    size_t memory_size;
} harness_inputs;

extern const harness_inputs harness_data;

/* For a pixel model, with HARNESS_PIXELS defined: a grey frame, and what the host found in it. */
typedef struct {
    const uint8_t *pixels;
    size_t width, height;
    const float *host_keypoints; /* the five fields of each halfhash_keypoint */
    const uint8_t *host_codes;
    size_t n_keypoints;

    /* Room for n_keypoints keypoints and codes, and for halfhash_extract to work in. */
    void *keypoints;
    uint8_t *codes;
    void *memory;
    size_t memory_size;
} harness_frame_inputs;

extern const harness_frame_inputs harness_frame;

/* For a gallery, with HARNESS_GALLERY defined: its file, a grey frame, and the host's sightings. */
typedef struct {
    const uint8_t *file;
    size_t file_size;
    const uint8_t *pixels;
    size_t width, height;
    const uint8_t *host_names;       /* joined */
    const int32_t *host_name_starts; /* in those, and then the end of the last */
    const float *host_corners;       /* x and y of four corners each */
    size_t n_sightings;

    /* Room to open the gallery, and for halfhash_gallery_find to work in. */
    void *memory, *work;
    size_t memory_size, work_size;
} harness_gallery_inputs;

extern const harness_gallery_inputs harness_gallery;

#endif
