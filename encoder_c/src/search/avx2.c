/* Search kernels for AVX2. */
#include "../simd/avx2.h"
#include "vector.h"

#ifdef CORE_X86

#define TARGET SIMD_AVX2
#define ISA(name) name##_avx2
#define VECTOR __m256i

TARGET INLINE uint32_t search_distance_avx2(const uint8_t *a, const uint8_t *b, size_t n_bytes) {
    return search_distance_by_words(a, b, n_bytes);
}

#include "scan_body.h"

static void search_use_avx2(search_kernels *kernels) {
    kernels->instruction_set = "avx2";
    kernels->scan_one = search_scan_one_avx2;
    kernels->scan_group = search_scan_group_avx2;
    kernels->two_nearest = search_two_nearest_avx2;
    kernels->scan_blocks = search_scan_by_tables;
    kernels->min_group = 24;
}

#undef TARGET
#undef ISA
#undef VECTOR
#endif
