/* Keypoint kernels for NEON. */
#include "../simd/neon.h"
#include "describe.h"

#ifdef CORE_NEON

#define TARGET
#define ISA(name) name##_neon
#define VECTOR uint8x16_t

/* Each step makes 16 even and 16 odd values from 48 pixels, which a load deals out in threes. */
INLINE void keypoints_weigh_line_neon(const uint8_t *line, int filter, size_t count,
                                      int16_t *shrunk) {
    const size_t idle = keypoints_idle_taps(filter), end = KEYPOINTS_TAPS - idle;
    line += keypoints_first_tap(0);
    for (size_t x = 0; x < count; x += 32, line += 48) {
        uint16x8x2_t low = {{vdupq_n_u16(0), vdupq_n_u16(0)}}, high = low;
        UNROLL for (size_t at = idle; at <= end; at++) {
            const uint8x16_t pixels = vld3q_u8(line + at - (at - idle) % 3).val[(at - idle) % 3];
            UNROLL for (size_t odd = at == end; odd <= (at > idle); odd++) {
                const uint8x16_t weight =
                    vdupq_n_u8(keypoints_filters[filter][odd ? KEYPOINTS_TAPS - at : at]);
                low.val[odd] = vmlal_u8(low.val[odd], vget_low_u8(pixels), vget_low_u8(weight));
                high.val[odd] = vmlal_u8(high.val[odd], vget_high_u8(pixels), vget_high_u8(weight));
            }
        }
        UNROLL for (size_t odd = 0; odd < 2; odd++) {
            low.val[odd] = vshrq_n_u16(low.val[odd], 1);
            high.val[odd] = vshrq_n_u16(high.val[odd], 1);
        }
        vst2q_u16((uint16_t *)shrunk + x, low);
        vst2q_u16((uint16_t *)shrunk + x + 16, high);
    }
}

static void keypoints_filter_line_neon(const uint8_t *line, int filter, size_t count,
                                       int16_t *shrunk) {
    if (filter == KEYPOINTS_WIDE)
        keypoints_weigh_line_neon(line, KEYPOINTS_WIDE, count, shrunk);
    else
        keypoints_weigh_line_neon(line, KEYPOINTS_NARROW, count, shrunk);
}

#include "vector_body.h"

#undef TARGET
#undef ISA
#undef VECTOR
#endif
