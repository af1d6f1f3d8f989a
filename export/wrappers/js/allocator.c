/* malloc and free for WebAssembly with no C library: first fit, from a list of the free blocks in
 * order of address. Neighbours merge, so a loop that frees what it takes never grows the memory. */
#include <stddef.h>
#include <stdint.h>

enum { ALIGNMENT = 16, PAGE_BYTES = 1 << 16 };

/* It takes ALIGNMENT bytes before the caller's, and `size` counts both. */
typedef struct block {
    size_t size;
    struct block *next;
} block;

static block *free_blocks;

static block *after(block *start, size_t size) { return (block *)((char *)start + size); }

static void merge_with_next(block *left) {
    if (after(left, left->size) == left->next) {
        left->size += left->next->size;
        left->next = left->next->next;
    }
}

__attribute__((export_name("release"))) void free(void *memory) {
    if (!memory)
        return;
    block *freed = (block *)((char *)memory - ALIGNMENT), *before = NULL, **link = &free_blocks;
    for (; *link && *link < freed; link = &before->next)
        before = *link;
    freed->next = *link;
    *link = freed;
    merge_with_next(freed);
    if (before)
        merge_with_next(before);
}

__attribute__((export_name("allocate"))) void *malloc(size_t size) {
    if (size > SIZE_MAX - 2 * PAGE_BYTES)
        return NULL;
    size = (size + 2 * ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    for (;;) {
        block *last = NULL;
        for (block **link = &free_blocks; *link; link = &last->next) {
            last = *link;
            if (last->size < size)
                continue;
            *link = last->next;
            if (last->size > size) {
                block *rest = after(last, size);
                rest->size = last->size - size, rest->next = last->next;
                last->size = size, *link = rest;
            }
            return after(last, ALIGNMENT);
        }
        /* The last of the 65,536 pages stays unused, so that no address wraps around to 0. */
        const size_t n_pages = __builtin_wasm_memory_size(0);
        block *end = (block *)(n_pages * PAGE_BYTES);
        const size_t held = last && after(last, last->size) == end ? last->size : 0;
        const size_t more = (size - held + PAGE_BYTES - 1) / PAGE_BYTES;
        if (n_pages + more > 65535 || __builtin_wasm_memory_grow(0, more) == SIZE_MAX)
            return NULL;
        end->size = more * PAGE_BYTES;
        free(after(end, ALIGNMENT));
    }
}
