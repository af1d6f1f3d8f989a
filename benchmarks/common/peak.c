/* Prints one core's peak rate for the instructions that do the kernels' work, in products or bits
 * a second. Only x86-64 is covered: elsewhere it prints nothing.
 *
 * Built as a shared library, it also gives read_through(). */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#ifdef __x86_64__
/* Twelve independent chains are enough to hide each instruction's latency. */
enum { CHAINS = 12, STEPS = 2000000, TRIALS = 15 };
#define CHAINED(instruction) ".irp n,0,1,2,3,4,5,6,7,8,9,10,11\n" instruction "\\n\n.endr"

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#define CLOBBERS                                                                                   \
    "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10",       \
        "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"

#define PROBE(feature, name, instruction, work)                                                    \
    if (__builtin_cpu_supports(feature)) {                                                         \
        double least = 1e9;                                                                        \
        for (int trial = 0; trial < TRIALS; trial++) {                                             \
            const double start = now();                                                            \
            __asm__ volatile("vzeroall" ::: CLOBBERS);                                             \
            for (int step = 0; step < STEPS; step++)                                               \
                __asm__ volatile(CHAINED(instruction)::: CLOBBERS);                                \
            const double seconds = now() - start;                                                  \
            least = seconds < least ? seconds : least;                                             \
        }                                                                                          \
        printf("%s %g\n", name, (double)(work) * CHAINS * STEPS / least);                          \
    }
#endif

/* Four independent accumulators, from the first cache line boundary, keep the load units busy. */
#define DEFINE_READ(name, word, target)                                                            \
    target static uint64_t name(const uint8_t *bytes, size_t size) {                               \
        word seen[4], next;                                                                        \
        memset(seen, 0, sizeof seen);                                                              \
        for (size_t at = (0 - (uintptr_t)bytes) % 64; at + sizeof seen <= size; at += sizeof seen) \
            for (size_t i = 0; i < 4; i++) {                                                       \
                memcpy(&next, bytes + at + i * sizeof next, sizeof next);                          \
                seen[i] |= next;                                                                   \
            }                                                                                      \
        next = seen[0] | seen[1] | seen[2] | seen[3];                                              \
        uint64_t parts[sizeof next / 8], result = 0;                                               \
        memcpy(parts, &next, sizeof next);                                                         \
        for (size_t i = 0; i < sizeof next / 8; i++)                                               \
            result |= parts[i];                                                                    \
        return result;                                                                             \
    }

DEFINE_READ(read_words, uint64_t, )

#ifdef __x86_64__
typedef uint64_t u64x4 __attribute__((vector_size(32)));
typedef uint64_t u64x8 __attribute__((vector_size(64)));
DEFINE_READ(read_avx2, u64x4, __attribute__((target("avx2"))))
DEFINE_READ(read_avx512, u64x8, __attribute__((target("avx512f"))))
#endif

/* Reads every whole 256 bytes once. The result only keeps the loads from being optimised away. */
uint64_t read_through(const uint8_t *bytes, size_t size) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return read_avx512(bytes, size);
    if (__builtin_cpu_supports("avx2"))
        return read_avx2(bytes, size);
#endif
    return read_words(bytes, size);
}

int main(void) {
#ifdef __x86_64__
    PROBE("fma", "avx2 float vfmadd", "vfmadd231ps %%ymm14, %%ymm15, %%ymm", 8)
    PROBE("avx2", "avx2 int8 vpmaddwd", "vpmaddwd %%ymm14, %%ymm15, %%ymm", 16)
    /* A table look-up compares 32 nibbles with two queries. */
    PROBE("avx2", "avx2 count vpshufb", "vpshufb %%ymm14, %%ymm15, %%ymm", 256)
    PROBE("avx512f", "avx512 float vfmadd", "vfmadd231ps %%zmm14, %%zmm15, %%zmm", 16)
    PROBE("avx512vnni", "avx512 int8 vpdpbusd", "vpdpbusd %%zmm14, %%zmm15, %%zmm", 64)
    PROBE("avx512vpopcntdq", "avx512 count vpopcntd", "vpopcntd %%zmm15, %%zmm", 512)
#endif
    return 0;
}
