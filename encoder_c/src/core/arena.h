/* Hands out aligned pieces of the caller's memory. An arena with no memory only adds up their
 * sizes, so that one piece of code both measures and prepares. */
#ifndef HALFHASH_CORE_ARENA_H
#define HALFHASH_CORE_ARENA_H

#include "bytes.h"
#include "cpu.h"

/* Only encoding and search keep their sums within a size_t of 16 bits. With one, the other modules
 * give sizes of 0, and so refuse every call. */
#define CORE_HAS_SMALL_SIZES (SIZE_MAX < UINT32_MAX)

typedef struct {
    uint8_t *base; /* NULL to measure */
    size_t used;
} core_arena;

/* The first aligned address in `memory`, for an arena's base. */
static inline uint8_t *core_align(void *memory) {
    return (uint8_t *)memory + (0 - (uintptr_t)memory) % CORE_ALIGNMENT;
}

static inline void *core_arena_take(core_arena *arena, size_t size) {
    void *piece = arena->base ? arena->base + arena->used : NULL;
    arena->used += core_round_up(size, CORE_ALIGNMENT);
    return piece;
}

/* A zeroed structure: in the arena if that has memory, or else `unused`. */
static inline void *core_arena_take_zeroed(core_arena *arena, void *unused, size_t size) {
    void *piece = core_arena_take(arena, size);
    piece = piece ? piece : unused;
    core_fill_bytes(piece, 0, size);
    return piece;
}

/* The status for the caller's memory. A `needed` of 0 stands for bad arguments. */
static inline int core_check_memory(const void *memory, size_t size, size_t needed) {
    if (!memory || !needed)
        return HALFHASH_ERROR_ARGUMENT;
    return size < needed ? HALFHASH_ERROR_CAPACITY : HALFHASH_OK;
}

/* The bytes that hold all pieces so far, in memory of any alignment. */
static inline size_t core_arena_size(const core_arena *arena) {
    return arena->used + CORE_ALIGNMENT - 1;
}

#endif
