/* Search kernels for Helium. */
#include "../simd/helium.h"
#include "vector.h"

#ifdef CORE_HELIUM

#define TARGET
#define ISA(name) name##_helium

INLINE uint32_t search_distance_helium(const uint8_t *a, const uint8_t *b, size_t n_bytes) {
    uint32_t sum = 0;
    size_t at = 0;
    for (; at + 16 <= n_bytes; at += 16)
        sum = vaddvaq_u8(sum, simd_count_ones_helium(veorq_u8(vld1q_u8(a + at), vld1q_u8(b + at))));
    if (at == n_bytes)
        return sum;
    /* Lanes past the code's end are not read, and load as zero. */
    const mve_pred16_t rest = vctp8q((uint32_t)(n_bytes - at));
    const uint8x16_t bits = veorq_u8(vld1q_z_u8(a + at, rest), vld1q_z_u8(b + at, rest));
    return vaddvaq_u8(sum, simd_count_ones_helium(bits));
}

#include "scan_body.h"

static void search_use_helium(search_kernels *kernels) {
    kernels->instruction_set = "helium";
    kernels->scan_one = search_scan_one_helium;
}

#undef TARGET
#undef ISA
#endif
