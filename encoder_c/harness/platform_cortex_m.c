/* The harness on a bare Cortex-M: start-up for cortex_m.ld, and a SysTick clock. */
#include "bare_metal.h"

#define CPACR (*(volatile uint32_t *)0xE000ED88u)
#define SYST_CSR (*(volatile uint32_t *)0xE000E010u)
#define SYST_RVR (*(volatile uint32_t *)0xE000E014u)
#define SYST_CVR (*(volatile uint32_t *)0xE000E018u)

const char harness_clock_unit[] = "cycles";

/* SysTick counts down through 24 bits, and interrupts on reaching 0. */
#define SYSTICK_MASK 0xFFFFFFu
static volatile uint32_t systick_laps;

static void on_systick(void) { systick_laps++; }

uint64_t harness_clock(void) {
    if (!(SYST_CSR & 1)) {
        SYST_RVR = SYSTICK_MASK;
        SYST_CVR = 0;
        SYST_CSR = 7; /* on, with its interrupt, from the core's clock */
    }
    static uint64_t latest;
    uint32_t laps, left;
    do {
        laps = systick_laps;
        left = SYST_CVR;
    } while (laps != systick_laps);
    /* A lap whose interrupt is still pending would read as a step back. */
    const uint64_t now = (uint64_t)laps << 24 | ((0 - left) & SYSTICK_MASK);
    if (now > latest)
        latest = now;
    return latest;
}

void on_reset(void) {
#if defined(__ARM_FP) || (defined(__ARM_FEATURE_MVE) && __ARM_FEATURE_MVE)
    CPACR |= 0xFu << 20; /* Coprocessors 10 and 11 are the FPU and Helium. */
    __asm__ volatile("dsb\n\tisb" : : : "memory");
#endif
    start();
}

/* The linker script puts the initial stack pointer before these. */
__attribute__((section(".vectors"), used)) static void (*const vectors[15])(void) = {
    on_reset, on_fault, on_fault, on_fault, on_fault, on_fault, on_fault,  on_fault,
    on_fault, on_fault, on_fault, on_fault, on_fault, on_fault, on_systick};
