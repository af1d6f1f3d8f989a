/* The kernels under halfhash_extract, and the constants that they share.
 *
 * A right shift of a negative number rounds down here, as it does with every compiler. */
#ifndef HALFHASH_KEYPOINTS_KERNELS_H
#define HALFHASH_KEYPOINTS_KERNELS_H

#include "../../include/halfhash_keypoints.h"
#include "../core/bytes.h"
#include "../core/cpu.h"

/* Slowest first. SET(name, needs) registers name.c, for a CPU with those features. */
#if defined(CORE_X86)
#define KEYPOINTS_INSTRUCTION_SETS(SET)                                                            \
    SET(avx2, HALFHASH_CPU_AVX2)                                                                   \
    SET(avx512, HALFHASH_CPU_AVX2 | HALFHASH_CPU_AVX512)
#elif defined(CORE_NEON)
#define KEYPOINTS_INSTRUCTION_SETS(SET) SET(neon, HALFHASH_CPU_NEON)
#elif defined(CORE_HELIUM)
#define KEYPOINTS_INSTRUCTION_SETS(SET) SET(helium, HALFHASH_CPU_HELIUM)
#elif defined(CORE_WASM)
#define KEYPOINTS_INSTRUCTION_SETS(SET) SET(wasm, HALFHASH_CPU_WASM_SIMD)
#else
#define KEYPOINTS_INSTRUCTION_SETS(SET)
#endif

enum {
    /* A vector kernel may run this many bytes past a line, or half as many past a shrunk one. */
    KEYPOINTS_SLACK = 128,
    KEYPOINTS_TAPS = 12, /* weights of the pyramid's filters */
    KEYPOINTS_BATCH = 32 /* keypoints that are described in one call */
};

/* Macros, since C++ does not mix enumerations with vectors or floats. */
#define KEYPOINTS_SUBPIXELS 64 /* steps of a place within a pixel of its level */
#define KEYPOINTS_TURN 32768   /* steps of an angle */

/* A level is 2/3 the size of its parent. Its pixel n is a weighted sum of the parent's pixels from
 * keypoints_first_tap(n) on, with the weights in reverse for odd n. They add up to 256. The image
 * takes the wide filter, and a level, which is blurred already, takes the narrow one. */
enum { KEYPOINTS_WIDE, KEYPOINTS_NARROW };
static const uint8_t keypoints_filters[2][KEYPOINTS_TAPS] = {
    {1, 4, 11, 26, 44, 56, 52, 35, 18, 7, 2, 0}, {0, 0, 5, 20, 50, 72, 63, 34, 10, 2, 0, 0}};

static inline ptrdiff_t keypoints_first_tap(size_t n) { return (ptrdiff_t)(3 * n / 2) - 5; }

/* How many weights at each end of a filter are 0. */
static inline size_t keypoints_idle_taps(int filter) { return filter == KEYPOINTS_NARROW ? 2 : 0; }

/* Where red, green and blue stand in a pixel of `size` bytes. */
typedef struct {
    uint8_t size, red, green, blue;
} keypoints_channels;

enum { KEYPOINTS_RED = 77, KEYPOINTS_GREEN = 150, KEYPOINTS_BLUE = 29 }; /* of 256 */

/* Keypoints to describe, with one array for each field so that a vector takes several at once. */
typedef struct {
    int32_t origin[KEYPOINTS_BATCH]; /* the offset of the keypoint's pixel in the pyramid */
    int16_t x[KEYPOINTS_BATCH], y[KEYPOINTS_BATCH];          /* that pixel, in its level */
    int16_t dx[KEYPOINTS_BATCH], dy[KEYPOINTS_BATCH];        /* in subpixels from its centre */
    int16_t width[KEYPOINTS_BATCH], height[KEYPOINTS_BATCH]; /* of the level */
    int16_t angle[KEYPOINTS_BATCH];                          /* The kernel sets this and `rows`. */
    uint8_t rows[KEYPOINTS_BATCH][HALFHASH_ROW_BYTES];
} keypoints_batch;

typedef struct {
    /* Only this reads the caller's image, and it stays within `count` pixels. */
    void (*to_grey)(const uint8_t *pixels, const keypoints_channels *channels, size_t count,
                    uint8_t *grey);
    /* Shrinks a line to `count` values, in 128ths of a grey level. Rounding them to bytes here
     * would make the keypoints' places a fifth less precise. */
    void (*filter_line)(const uint8_t *line, int filter, size_t count, int16_t *shrunk);
    /* Weighs the shrunk lines into one: `exact` in the same units, and `pixels` rounded. */
    void (*filter_columns)(const int16_t *const *lines, int filter, size_t count, int16_t *exact,
                           uint8_t *pixels);
    /* The determinant of the Hessian, from 1 to count - 2 of the middle one of three lines. */
    void (*respond)(const int16_t *above, const int16_t *middle, const int16_t *below, size_t count,
                    int32_t *responses);
    /* Lists the maxima from `first` to end - 1 that are above `threshold`, and counts them. Of
     * equal neighbours, the first in reading order wins. */
    size_t (*find_maxima)(const int32_t *above, const int32_t *middle, const int32_t *below,
                          size_t first, size_t end, int32_t threshold, uint16_t *columns);
    /* It may work on the whole batch, so every entry must be a real keypoint. */
    void (*describe)(const uint8_t *pyramid, keypoints_batch *batch, size_t count);
} keypoints_kernels;

/* A word at a time, with no call to memcpy. */
static inline void keypoints_copy(uint8_t *to, const uint8_t *from, size_t count) {
    size_t i = 0;
    for (; i + 8 <= count; i += 8) {
        const uint64_t word = core_u64_at(from + i, 0);
        core_copy_bytes(to + i, &word, 8);
    }
    core_copy_bytes(to + i, from + i, count - i);
}

/* The number of the highest set bit, of a word that is not 0. */
static inline int keypoints_top_bit(uint32_t word) {
#ifdef CORE_GNU
    return (int)(8 * sizeof(long) - 1) - __builtin_clzl(word);
#else
    int bit = 0;
    while (word >>= 1)
        bit++;
    return bit;
#endif
}

#endif
