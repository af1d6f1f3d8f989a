/* Search kernels for NEON. */
#include "../simd/neon.h"
#include "vector.h"

#ifdef CORE_NEON

#define TARGET
#define ISA(name) name##_neon
#define VECTOR uint8x16_t

INLINE uint32_t search_distance_neon(const uint8_t *a, const uint8_t *b, size_t n_bytes) {
    const size_t whole = n_bytes / 16 * 16;
    uint32x4_t sums = vdupq_n_u32(0);
    for (size_t at = 0; at < whole; at += 16)
        sums =
            vpadalq_u16(sums, vpaddlq_u8(vcntq_u8(veorq_u8(vld1q_u8(a + at), vld1q_u8(b + at)))));
    return simd_sum_lanes_neon(sums) +
           search_distance_by_words(a + whole, b + whole, n_bytes - whole);
}

#include "scan_body.h"

static void search_use_neon(search_kernels *kernels) {
    kernels->instruction_set = "neon";
    kernels->scan_one = search_scan_one_neon;
    kernels->scan_group = search_scan_group_neon;
    kernels->two_nearest = search_two_nearest_neon;
    kernels->min_group = 20;
}

#undef TARGET
#undef ISA
#undef VECTOR
#endif
