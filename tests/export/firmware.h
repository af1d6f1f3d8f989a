/* What the test firmware shares: the host's files, and the depth of the stack. */
#include "semihosting.h"

enum { READ_BYTES = 1, WRITE_BYTES = 5 }; /* modes of SYS_OPEN */
#define PAINT 0x5AC3A53Cu

extern uint32_t bss_end[], RAM_END[];

static uintptr_t open_file(const char name[10], uintptr_t mode) {
    const uintptr_t request[] = {(uintptr_t)name, mode, 9};
    return semihost(SYS_OPEN, (uintptr_t)request);
}

/* The result is 0 if every byte was moved. */
static uintptr_t transfer(uintptr_t call, uintptr_t file, const void *data, size_t size) {
    const uintptr_t request[] = {file, (uintptr_t)data, size};
    return semihost(call, (uintptr_t)request);
}

static void paint_free_ram(void) {
    volatile uint32_t *word, *top;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    for (word = bss_end; word < top; word++)
        *word = PAINT;
}

/* The lowest word that has lost its paint is as deep as the stack went. */
static uint32_t stack_depth(void) {
    const volatile uint32_t *word = bss_end;
    while (*word == PAINT)
        word++;
    return (uintptr_t)RAM_END - (uintptr_t)word;
}
