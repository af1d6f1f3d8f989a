/* The nearest code of another class, which makes a hard negative. */
#include "rank.h"

#include "multiversion.h"

/* A key is distance * SPAN + place in the span, so the least key is the first nearest. */
enum { SPAN = 512 };

/* Compilers recognise this as a popcount, and vectorise it as written if the CPU has none. */
INLINE uint32_t count_ones(uint32_t x) {
    x -= x >> 1 & 0x55555555u;
    x = (x & 0x33333333u) + (x >> 2 & 0x33333333u);
    return ((x + (x >> 4)) & 0x0F0F0F0Fu) * 0x01010101u >> 24;
}

/* Writes the keys of the span that starts at row `first`, for the places `from` up to `n`. */
INLINE void fill_keys(const rank_rows *rows, size_t anchor, size_t first, uint32_t from, uint32_t n,
                      uint32_t *keys) {
    for (uint32_t k = from; k < n; k++)
        keys[k] = k;
    for (size_t w = 0; w < rows->n_words; w++) {
        const uint32_t *words = rows->words + w * rows->n_rows, own = words[anchor];
        for (uint32_t k = from; k < n; k++)
            keys[k] += count_ones(own ^ words[first + k]) * SPAN;
    }
}

#ifdef ISA_X86
#include <immintrin.h>

/* A popcount by table look-up, which compilers do not generate. Returns how many keys it wrote. */
__attribute__((target("avx2"))) static uint32_t
fill_keys_avx2(const rank_rows *rows, size_t anchor, size_t first, uint32_t n, uint32_t *keys) {
    const __m256i ones_in_nibble =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const __m256i nibble = _mm256_set1_epi8(15), lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    const size_t n_words = rows->n_words, n_rows = rows->n_rows;
    uint32_t k = 0;
    /* A byte holds the count of 31 words. */
    for (; n_words <= 31 && k + 32 <= n; k += 32) {
        __m256i byte_counts[4] = {{0}};
        for (const uint32_t *words = rows->words; words < rows->words + n_words * n_rows;
             words += n_rows) {
            const __m256i own = _mm256_set1_epi32((int)words[anchor]);
            for (int v = 0; v < 4; v++) {
                const __m256i bits =
                    own ^ _mm256_loadu_si256((const __m256i *)(words + first + k) + v);
                const __m256i low = _mm256_shuffle_epi8(ones_in_nibble, bits & nibble);
                const __m256i high =
                    _mm256_shuffle_epi8(ones_in_nibble, _mm256_srli_epi16(bits, 4) & nibble);
                byte_counts[v] = _mm256_add_epi8(byte_counts[v], _mm256_add_epi8(low, high));
            }
        }
        for (int v = 0; v < 4; v++) {
            const __m256i pairs = _mm256_maddubs_epi16(byte_counts[v], _mm256_set1_epi8(1));
            const __m256i scaled = _mm256_madd_epi16(pairs, _mm256_set1_epi16(SPAN));
            const __m256i places = lanes | _mm256_set1_epi32((int)k + 8 * v);
            _mm256_storeu_si256((__m256i *)(keys + k) + v, scaled | places);
        }
    }
    return k;
}
#endif

static int share_a_class(const rank_rows *rows, size_t a, size_t b) {
    int64_t i = rows->starts[a], j = rows->starts[b];
    while (i < rows->starts[a + 1] && j < rows->starts[b + 1]) {
        if (rows->classes[i] == rows->classes[j])
            return 1;
        *(rows->classes[i] < rows->classes[j] ? &i : &j) += 1;
    }
    return 0;
}

typedef uint32_t key_filler(const rank_rows *, size_t, size_t, uint32_t, uint32_t *);

INLINE int64_t find_nearest(const rank_rows *rows, size_t anchor, size_t first, size_t pool,
                            key_filler *fill_faster) {
    int64_t nearest = -1;
    uint32_t bound = UINT32_MAX;
    for (const size_t end = first + pool; first < end; first += SPAN) {
        const uint32_t n = (uint32_t)(end - first < SPAN ? end - first : SPAN);
        uint32_t keys[SPAN];
        const uint32_t done = fill_faster ? fill_faster(rows, anchor, first, n, keys) : 0;
        fill_keys(rows, anchor, first, done, n, keys);
        for (;;) {
            uint32_t least = UINT32_MAX;
            for (uint32_t k = 0; k < n; k++)
                least = keys[k] < least ? keys[k] : least;
            if (least >= bound)
                break;
            if (!share_a_class(rows, anchor, first + least % SPAN)) {
                nearest = (int64_t)(first + least % SPAN);
                bound = least - least % SPAN;
                break;
            }
            keys[least % SPAN] = UINT32_MAX;
        }
    }
    return nearest;
}

#ifdef ISA_X86
__attribute__((target("avx2"))) static int64_t nearest_avx2(const rank_rows *rows, size_t anchor,
                                                            size_t first, size_t pool) {
    return find_nearest(rows, anchor, first, pool, fill_keys_avx2);
}

__attribute__((target("avx512f,avx512bw,avx512vl,avx512vpopcntdq"))) static int64_t
nearest_avx512(const rank_rows *rows, size_t anchor, size_t first, size_t pool) {
    return find_nearest(rows, anchor, first, pool, NULL);
}
#endif

cpu_isa rank_best_isa(void) {
#ifdef ISA_X86
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512vpopcntdq"))
        return ISA_AVX512;
    if (__builtin_cpu_supports("avx2"))
        return ISA_AVX2;
#endif
    return ISA_PORTABLE;
}

int64_t rank_nearest(cpu_isa isa, const rank_rows *rows, size_t anchor, size_t first, size_t pool) {
#ifdef ISA_X86
    if (isa != ISA_PORTABLE)
        return (isa == ISA_AVX512 ? nearest_avx512 : nearest_avx2)(rows, anchor, first, pool);
#endif
    (void)isa;
    return find_nearest(rows, anchor, first, pool, NULL);
}
