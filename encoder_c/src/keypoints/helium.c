/* Keypoint kernels for Helium. */
#include "../simd/helium.h"
#include "describe.h"

#ifdef CORE_HELIUM

#define TARGET
#define ISA(name) name##_helium
#define VECTOR uint8x16_t

#include "detect_body.h"
#include "lanes_body.h"

/* Helium has no shuffles. Its loads widen and gather bytes instead. */

static void keypoints_to_grey_helium(const uint8_t *pixels, const keypoints_channels *channels,
                                     size_t count, uint8_t *grey) {
    const size_t size = channels->size, r = channels->red, g = channels->green, b = channels->blue;
    const uint16x8_t offsets = vmulq_n_u16(vidupq_n_u16(0, 1), (uint16_t)size);
    size_t x = 0;
    for (; size == 1 && x + 16 <= count; x += 16, pixels += 16)
        vst1q_u8(grey + x, vld1q_u8(pixels));
    for (; x + 8 <= count; x += 8, pixels += 8 * size) {
        uint16x8_t sums = vmulq_n_u16(vldrbq_gather_offset_u16(pixels + r, offsets), KEYPOINTS_RED);
        sums = vmlaq_n_u16(sums, vldrbq_gather_offset_u16(pixels + g, offsets), KEYPOINTS_GREEN);
        sums = vmlaq_n_u16(sums, vldrbq_gather_offset_u16(pixels + b, offsets), KEYPOINTS_BLUE);
        vstrbq_u16(grey + x, vrshrq_n_u16(sums, 8));
    }
    keypoints_to_grey_portable(pixels, channels, count - x, grey + x);
}

/* Each step makes 8 even and 8 odd values from 24 pixels. */
static void keypoints_filter_line_helium(const uint8_t *line, int filter, size_t count,
                                         int16_t *shrunk) {
    const uint8_t *weights = keypoints_filters[filter];
    const uint16x8_t thirds = vmulq_n_u16(vidupq_n_u16(0, 1), 3);
    line += keypoints_first_tap(0);
    for (size_t x = 0; x < count; x += 16, line += 24) {
        uint16x8_t even = vdupq_n_u16(0), odd = even;
        UNROLL for (size_t tap = 0; tap <= KEYPOINTS_TAPS; tap++) {
            const uint16x8_t loaded = vldrbq_gather_offset_u16(line + tap, thirds);
            if (tap < KEYPOINTS_TAPS)
                even = vmlaq_n_u16(even, loaded, weights[tap]);
            if (tap > 0)
                odd = vmlaq_n_u16(odd, loaded, weights[KEYPOINTS_TAPS - tap]);
        }
        const uint16x8x2_t halved = {{vshrq_n_u16(even, 1), vshrq_n_u16(odd, 1)}};
        vst2q_u16((uint16_t *)shrunk + x, halved);
    }
}

/* A gather of 16 or 32 bits must be aligned, so this takes each pixel as a byte. */
typedef struct {
    const uint8_t *pyramid;
    int32x4_t origins[2], strides[2]; /* for the even lanes and the odd lanes */
} keypoints_source_helium;

INLINE void keypoints_locate_helium(keypoints_source_helium *source, const uint8_t *pyramid,
                                    const keypoints_batch *batch, size_t first) {
    const int32x4x2_t origins = vld2q_s32(batch->origin + first);
    const int16x8_t widths = vld1q_s16(batch->width + first);
    source->pyramid = pyramid;
    source->origins[0] = origins.val[0], source->origins[1] = origins.val[1];
    source->strides[0] = vmovlbq_s16(widths), source->strides[1] = vmovltq_s16(widths);
}

INLINE void keypoints_load_square_helium(const keypoints_source_helium *source, VALUES x, VALUES y,
                                         VALUES *square) {
    int32x4_t even = source->origins[0] + vmovlbq_s16((int16x8_t)x) +
                     vmovlbq_s16((int16x8_t)y) * source->strides[0];
    int32x4_t odd = source->origins[1] + vmovltq_s16((int16x8_t)x) +
                    vmovltq_s16((int16x8_t)y) * source->strides[1];
    UNROLL for (size_t k = 0; k < 4; k++) {
        if (k == 2)
            even += source->strides[0], odd += source->strides[1];
        const uint8_t *base = source->pyramid + k % 2;
        square[k] =
            (VALUES)vmovntq_u32((uint16x8_t)vldrbq_gather_offset_u32(base, (uint32x4_t)even),
                                vldrbq_gather_offset_u32(base, (uint32x4_t)odd));
    }
}

#include "describe_body.h"

static void keypoints_use_helium(keypoints_kernels *kernels) {
    kernels->to_grey = keypoints_to_grey_helium;
    kernels->filter_columns = keypoints_filter_columns_helium;
    kernels->filter_line = keypoints_filter_line_helium;
    kernels->respond = keypoints_respond_helium;
    kernels->find_maxima = keypoints_find_maxima_helium;
    kernels->describe = keypoints_describe_helium;
}

#undef TARGET
#undef ISA
#undef VECTOR
#endif
