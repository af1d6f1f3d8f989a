/* Hands out aligned pieces of the caller's memory. An arena with no memory only adds up their
 * sizes, so that one piece of code both measures and prepares. */
#ifndef HALFHASH_CORE_ARENA_H
#define HALFHASH_CORE_ARENA_H

#include "bytes.h"
#include "cpu.h"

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

/* The bytes that hold all pieces so far, in memory of any alignment. */
static inline size_t core_arena_size(const core_arena *arena) {
    return arena->used + CORE_ALIGNMENT - 1;
}

#endif
