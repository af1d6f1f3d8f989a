/* What the platforms of bare boards share: start-up, and output through semihosting, which needs a
 * debugger or an emulator. Only one file of a program includes it. */
#ifndef HALFHASH_BARE_METAL_H
#define HALFHASH_BARE_METAL_H

#include "harness.h"
#include "semihosting.h"

void harness_write(const char *text) {
    static uintptr_t console; /* A handle is never 0. */
    if (!console) {
        static const char name[] = ":tt";
        const uintptr_t for_writing[] = {(uintptr_t)name, 4, sizeof name - 1};
        console = semihost(SYS_OPEN, (uintptr_t)for_writing);
    }
    uintptr_t request[] = {console, (uintptr_t)text, 0};
    while (((const volatile char *)text)[request[2]]) /* volatile, or it becomes strlen */
        request[2]++;
    if (request[2])
        semihost(SYS_WRITE, (uintptr_t)request);
}

/* The whole command line is "#" when instructions are counted. */
int harness_is_counted(void) {
    char line[2] = {0, 0};
    uintptr_t request[] = {(uintptr_t)line, sizeof line};
    return semihost(SYS_GET_CMDLINE, (uintptr_t)request) == 0 && line[0] == '#';
}

uint32_t harness_os_features(void) { return 0; }

static void on_fault(void) {
    harness_write("\nThe processor faulted.\n");
    semihost_exit(1);
}

extern uint32_t data_image[], data_start[], data_end[], bss_start[], bss_end[];
int main(void);

static void start(void) {
    /* Volatile, or these loops become calls to a C library. */
    const uint32_t *from = data_image;
    for (volatile uint32_t *to = data_start; to < data_end; to++)
        *to = *from++;
    for (volatile uint32_t *to = bss_start; to < bss_end; to++)
        *to = 0;
    /* Through a pointer, so that main's use of the FPU cannot be inlined above its enabling. */
    int (*volatile const run)(void) = main;
    semihost_exit(run());
}

#endif
