/* Sizes, and numbers in memory of any alignment. */
#ifndef HALFHASH_CORE_BYTES_H
#define HALFHASH_CORE_BYTES_H

#include "base.h"

static inline size_t core_round_up(size_t n, size_t step) { return (n + step - 1) / step * step; }
static inline size_t core_min_size(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t core_max_size(size_t a, size_t b) { return a < b ? b : a; }
static inline bool core_has_all(uint32_t word, uint32_t flags) { return (word & flags) == flags; }

/* WebAssembly is little-endian, loads from any address, and can copy and fill in one instruction.
 * At -Oz, Clang would keep each loop of bytes below as it stands. */
#if defined(CORE_GNU) && defined(__wasm_bulk_memory__) && defined(HALFHASH_SMALL)
#define CORE_BULK_MEMORY
#endif

/* A file's fields are little-endian. */
static inline size_t core_read_u16(const uint8_t *p) { return (size_t)p[0] | (size_t)p[1] << 8; }

static inline uint32_t core_read_u32(const uint8_t *p) {
#ifdef CORE_BULK_MEMORY
    uint32_t word;
    __builtin_memcpy(&word, p, sizeof word);
    return word;
#else
    return (uint32_t)p[0] | (uint32_t)p[1] << 8 | (uint32_t)p[2] << 16 | (uint32_t)p[3] << 24;
#endif
}

static inline uint64_t core_read_u64(const uint8_t *p) {
    return (uint64_t)core_read_u32(p + 4) << 32 | core_read_u32(p);
}

static inline uint64_t core_read_bytes(const uint8_t *p, size_t count) {
    uint64_t value = 0;
#ifdef CORE_BULK_MEMORY
    if (count >= 4) /* Two words, which may overlap. */
        return (uint64_t)core_read_u32(p + count - 4) << 8 * (count - 4) | core_read_u32(p);
#endif
    while (count--)
        value = value << 8 | p[count];
    return value;
}

static inline void core_write_bytes(uint8_t *p, uint64_t value, size_t count) {
    for (size_t i = 0; i < count; i++, value >>= 8)
        p[i] = (uint8_t)value;
}

static inline void core_write_u32(uint8_t *p, size_t value) { core_write_bytes(p, value, 4); }

#ifdef CORE_BULK_MEMORY
#define core_fill_bytes __builtin_memset
#define core_copy_bytes __builtin_memmove
#else
static inline void core_fill_bytes(void *to, uint8_t value, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((uint8_t *)to)[i] = value;
}

/* The caller's values are in the CPU's own byte order, at any alignment. Compilers make each of
 * these one load where the CPU allows it. */
static inline void core_copy_bytes(void *to, const void *from, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
}
#endif

#define CORE_DEFINE_VALUE_AT(name, type)                                                           \
    static inline type name(const uint8_t *row, size_t index) {                                    \
        type value;                                                                                \
        core_copy_bytes(&value, row + index * sizeof value, sizeof value);                         \
        return value;                                                                              \
    }
CORE_DEFINE_VALUE_AT(core_u8_at, uint8_t)
CORE_DEFINE_VALUE_AT(core_i8_at, int8_t)
CORE_DEFINE_VALUE_AT(core_i16_at, int16_t)
CORE_DEFINE_VALUE_AT(core_u32_at, uint32_t)
CORE_DEFINE_VALUE_AT(core_u64_at, uint64_t)
CORE_DEFINE_VALUE_AT(core_f32_at, float)

/* Tested on the bits, which holds under -ffast-math too. */
static inline bool core_is_finite(uint32_t float_bits) {
    return (float_bits & 0x7F800000) != 0x7F800000;
}

static inline float core_read_f32(const uint8_t *p) {
    const uint32_t bits = core_read_u32(p);
    return core_f32_at((const uint8_t *)&bits, 0);
}

static inline int32_t core_read_i32(const uint8_t *p) {
    const uint32_t bits = core_read_u32(p);
    return bits >> 31 ? -(int32_t)~bits - 1 : (int32_t)bits;
}

#endif
