/* Each loop is written once, in a form that compilers vectorise, and built for each ISA.
 * Small edits can prevent vectorisation, so time any change under both GCC and Clang. */
#ifndef HALFHASH_MULTIVERSION_H
#define HALFHASH_MULTIVERSION_H

#include "tile.h"

#if defined(__x86_64__) && defined(__GNUC__) && !defined(_MSC_VER)
#define ISA_X86 1
#endif

#ifdef __GNUC__
#define INLINE static inline __attribute__((always_inline))
#define PREFETCH(address) __builtin_prefetch(address)
#define ALIGNED __attribute__((aligned(64)))
#else
#define INLINE static inline
#define PREFETCH(address) ((void)(address))
#define ALIGNED
#endif

INLINE void prefetch_values(const bit_tile *tile, size_t row) {
    PREFETCH(tile->left + row * TILE_LANES);
    PREFETCH(tile->right + row * TILE_LANES);
    PREFETCH(tile->right + row * TILE_LANES + TILE_LANES / 2);
}

/* Defines `versions`, which for each cpu_isa has a function of `parameters` that makes `call`. */
#ifdef ISA_X86
#define MULTIVERSION(versions, parameters, call)                                                   \
    static void versions##_portable parameters { call; }                                           \
    __attribute__((target("avx2"))) static void versions##_avx2 parameters { call; }               \
    __attribute__((target("avx512f,avx512bw"))) static void versions##_avx512 parameters { call; } \
    static void(*const versions[])                                                                 \
        parameters = {versions##_portable, versions##_avx2, versions##_avx512}
#else
#define MULTIVERSION(versions, parameters, call)                                                   \
    static void versions##_portable parameters { call; }                                           \
    static void(*const versions[]) parameters = {versions##_portable}
#endif

#endif
