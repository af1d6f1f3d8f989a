/* The kernels in plain C99. They define the results that every other kernel must give. */
#include "describe.h"

static inline uint8_t keypoints_luma(uint32_t red, uint32_t green, uint32_t blue) {
    return (
        uint8_t)((KEYPOINTS_RED * red + KEYPOINTS_GREEN * green + KEYPOINTS_BLUE * blue + 128) >>
                 8);
}

static void keypoints_to_grey_portable(const uint8_t *pixels, const keypoints_channels *channels,
                                       size_t count, uint8_t *grey) {
    const size_t size = channels->size, r = channels->red, g = channels->green, b = channels->blue;
    if (size == 1)
        keypoints_copy(grey, pixels, count);
    for (size_t i = 0; size > 1 && i < count; i++, pixels += size)
        grey[i] = keypoints_luma(pixels[r], pixels[g], pixels[b]);
}

/* Each channel grows to 8 bits by repeating its top bits. `high` is the byte that holds red. */
static void keypoints_rgb565_to_grey(const uint8_t *pixels, size_t high, size_t count,
                                     uint8_t *grey) {
    for (size_t i = 0; i < count; i++, pixels += 2) {
        const uint32_t word = (uint32_t)pixels[high] << 8 | pixels[1 - high];
        grey[i] = keypoints_luma((word >> 11) * 33 >> 2, (word >> 5 & 63) * 65 >> 4,
                                 (word & 31) * 33 >> 2);
    }
}

/* Written out, so that every compiler sees constant weights and drops the zeros. */
#define KEYPOINTS_SUM(filter, TERM)                                                                \
    (KEYPOINTS_SIX_TERMS(keypoints_filters[filter], TERM, 0) +                                     \
     KEYPOINTS_SIX_TERMS(keypoints_filters[filter], TERM, 6))
#define KEYPOINTS_SIX_TERMS(w, TERM, t)                                                            \
    (TERM(w, t) + TERM(w, t + 1) + TERM(w, t + 2) + TERM(w, t + 3) + TERM(w, t + 4) +              \
     TERM(w, t + 5))
#define KEYPOINTS_FORWARD(w, tap) (uint32_t)w[tap] * line[tap]
#define KEYPOINTS_BACKWARD(w, tap) (uint32_t)w[tap] * line[KEYPOINTS_TAPS - (tap)]
/* Each term is rounded, as a vector of 16-bit lanes does it. */
#define KEYPOINTS_DOWN(w, tap) (((int32_t)w[tap] * line[tap][x] + 128) >> 8)

static void keypoints_filter_line_portable(const uint8_t *line, int filter, size_t count,
                                           int16_t *shrunk) {
    line += keypoints_first_tap(0);
    for (size_t x = 0; x < count; x += 2, line += 3) {
        uint32_t even, odd;
        if (filter == KEYPOINTS_WIDE) {
            even = KEYPOINTS_SUM(KEYPOINTS_WIDE, KEYPOINTS_FORWARD);
            odd = KEYPOINTS_SUM(KEYPOINTS_WIDE, KEYPOINTS_BACKWARD);
        } else {
            even = KEYPOINTS_SUM(KEYPOINTS_NARROW, KEYPOINTS_FORWARD);
            odd = KEYPOINTS_SUM(KEYPOINTS_NARROW, KEYPOINTS_BACKWARD);
        }
        shrunk[x] = (int16_t)(even >> 1);
        shrunk[x + 1] = (int16_t)(odd >> 1);
    }
}

static void keypoints_filter_columns_portable(const int16_t *const *lines, int filter, size_t count,
                                              int16_t *exact, uint8_t *pixels) {
    const int16_t *line[KEYPOINTS_TAPS]; /* A copy, which no store of a byte can change. */
    for (size_t tap = 0; tap < KEYPOINTS_TAPS; tap++)
        line[tap] = lines[tap];
    for (size_t x = 0; x < count; x++) {
        const int32_t sum = filter == KEYPOINTS_WIDE
                                ? KEYPOINTS_SUM(KEYPOINTS_WIDE, KEYPOINTS_DOWN)
                                : KEYPOINTS_SUM(KEYPOINTS_NARROW, KEYPOINTS_DOWN);
        exact[x] = (int16_t)sum;
        pixels[x] = (uint8_t)((sum + 64) >> 7);
    }
}

/* The filter keeps neighbouring values within 2^14 of each other, and curvatures below 2^14. */
static void keypoints_respond_portable(const int16_t *above, const int16_t *middle,
                                       const int16_t *below, size_t count, int32_t *responses) {
    for (size_t x = 1; x + 1 < count; x++) {
        const int32_t twice = 2 * (int32_t)middle[x];
        const int32_t xx = middle[x - 1] - twice + middle[x + 1], yy = above[x] - twice + below[x];
        const int32_t xy =
            ((int32_t)above[x - 1] - above[x + 1] - below[x - 1] + below[x + 1]) >> 2;
        responses[x] = xx * yy - xy * xy;
    }
}

static size_t keypoints_find_maxima_portable(const int32_t *above, const int32_t *middle,
                                             const int32_t *below, size_t first, size_t end,
                                             int32_t threshold, uint16_t *columns) {
    size_t count = 0;
    for (size_t x = first; x < end; x++) {
        const int32_t value = middle[x];
        if (value > threshold && value > middle[x - 1] && value >= middle[x + 1] &&
            value > above[x] && value >= below[x] && value > above[x - 1] && value > above[x + 1] &&
            value >= below[x - 1] && value >= below[x + 1])
            columns[count++] = (uint16_t)x;
    }
    return count;
}

/* describe_body.h, for one keypoint at a time. */

#define TARGET
#define ISA(name) name##_portable
#define VALUES int32_t
#define LANES 1
#define STEP static inline
#define EACH

typedef struct {
    const uint8_t *origin;
    ptrdiff_t stride;
} keypoints_source_portable;

STEP int32_t keypoints_splat_portable(int value) { return value; }
STEP int32_t keypoints_load_portable(const int16_t *values) { return *values; }
STEP void keypoints_store_portable(int16_t *values, int32_t value) { *values = (int16_t)value; }
STEP int32_t keypoints_min_portable(int32_t a, int32_t b) { return a < b ? a : b; }
STEP int32_t keypoints_max_portable(int32_t a, int32_t b) { return a > b ? a : b; }
STEP int32_t keypoints_abs_portable(int32_t a) { return a < 0 ? -a : a; }
STEP int32_t keypoints_above_portable(int32_t a, int32_t b) { return -(int32_t)(a > b); }
STEP int32_t keypoints_scale_portable(int32_t a, int32_t b) { return (a * b + 16384) >> 15; }

STEP void keypoints_locate_portable(keypoints_source_portable *source, const uint8_t *pyramid,
                                    const keypoints_batch *batch, size_t first) {
    source->origin = pyramid + batch->origin[first];
    source->stride = batch->width[first];
}

STEP void keypoints_load_square_portable(const keypoints_source_portable *source, int32_t x,
                                         int32_t y, int32_t *square) {
    const uint8_t *top = source->origin + y * source->stride + x, *bottom = top + source->stride;
    square[0] = top[0];
    square[1] = top[1];
    square[2] = bottom[0];
    square[3] = bottom[1];
}

/* Splits each gradient between two rows of samples among its two nearest of 8 directions, and adds
 * it to 4 cells along the row: pooled[8 * cell + direction]. */
STEP void keypoints_pool_row_portable(const int32_t *last, const int32_t *row, int32_t *pooled) {
    for (int k = 0; k < 32; k++)
        pooled[k] = 0;
    for (int i = 0; i < KEYPOINTS_GRID - 1; i++) {
        const int32_t falling = (row[i + 1] - last[i]) >> 1, rising = (last[i + 1] - row[i]) >> 1;
        const int32_t gx = falling + rising, gy = falling - rising;
        const int32_t x = keypoints_abs_portable(gx), y = keypoints_abs_portable(gy);
        const int32_t ahead = keypoints_abs_portable(x - y), between = keypoints_min_portable(x, y);
        const int straight = x > y ? (gx > 0 ? 0 : 4) : (gy > 0 ? 2 : 6);
        const int diagonal = gy > 0 ? (gx > 0 ? 1 : 3) : (gx > 0 ? 7 : 5);
        for (int cell = keypoints_first_cell(i); cell <= keypoints_last_cell(i); cell++) {
            const int32_t weight = keypoints_pooling[cell][i];
            pooled[8 * cell + straight] += keypoints_scale_portable(ahead, weight);
            pooled[8 * cell + diagonal] += keypoints_scale_portable(between, weight);
        }
    }
}

STEP void keypoints_store_bytes_portable(uint8_t *row, const int32_t *four) {
    for (size_t i = 0; i < 4; i++)
        row[i] = (uint8_t)four[i];
}

#include "describe_body.h"

#undef TARGET
#undef ISA
