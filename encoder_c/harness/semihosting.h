/* Asks a board's debugger or emulator to do something on its host. */
#ifndef HALFHASH_SEMIHOSTING_H
#define HALFHASH_SEMIHOSTING_H

#include <stdint.h>

enum { SYS_OPEN = 0x01, SYS_WRITE = 0x05, SYS_READ = 0x06 };
enum { SYS_GET_CMDLINE = 0x15, SYS_EXIT = 0x18 };

static inline uintptr_t semihost(uintptr_t operation, uintptr_t argument) {
#ifdef __riscv
    register uintptr_t a0 __asm__("a0") = operation;
    register uintptr_t a1 __asm__("a1") = argument;
    /* The host knows the call by these three instructions, uncompressed and within one page. */
    __asm__ volatile(".balign 16\n.option push\n.option norvc\n"
                     "slli zero, zero, 31\nebreak\nsrai zero, zero, 7\n.option pop"
                     : "+r"(a0), "+r"(a1)
                     :
                     : "memory");
    return a0;
#else
    register uintptr_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0), "+r"(r1) : : "memory");
    return r0;
#endif
}

/* A 32-bit core reports only "application exit" or "run-time error". */
static inline void semihost_exit(int status) {
    for (;;)
        semihost(SYS_EXIT, status ? 0x20023 : 0x20026);
}

#endif
