/* The harness on a bare 32-bit RISC-V in machine mode: start-up for riscv32.ld, and the standard
 * cycle counter as its clock. */
#include "bare_metal.h"

/* Newer assemblers take these instructions only if told of their extension. */
#define WITH_CSR(text) ".option push\n.option arch, +zicsr\n" text "\n.option pop\n"

const char harness_clock_unit[] = "cycles";

uint64_t harness_clock(void) {
    uint32_t high, low, again;
    do
        __asm__ volatile(WITH_CSR("csrr %0, mcycleh\ncsrr %1, mcycle\ncsrr %2, mcycleh")
                         : "=r"(high), "=r"(low), "=r"(again));
    while (high != again);
    return (uint64_t)high << 32 | low;
}

/* The low two bits of mtvec are not part of the address. */
__attribute__((aligned(4))) static void on_trap(void) { on_fault(); }

__attribute__((used)) static void with_stack(void) {
    __asm__ volatile(WITH_CSR("csrw mtvec, %0") : : "r"(on_trap));
#ifdef __riscv_flen
    __asm__ volatile(WITH_CSR("csrs mstatus, %0") : : "r"(1u << 13) : "memory"); /* FPU on */
#endif
    start();
}

__attribute__((naked, section(".reset"))) void on_reset(void) {
    __asm__("la sp, stack_top\ntail with_stack");
}
