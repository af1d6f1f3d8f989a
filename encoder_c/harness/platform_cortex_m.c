/* The harness on a bare Cortex-M: start-up for cortex_m.ld, a SysTick clock, and output through
 * semihosting, which needs a debugger or an emulator. */
#include "harness.h"
#include "semihosting.h"

#define CPACR (*(volatile uint32_t *)0xE000ED88u)
#define SYST_CSR (*(volatile uint32_t *)0xE000E010u)
#define SYST_RVR (*(volatile uint32_t *)0xE000E014u)
#define SYST_CVR (*(volatile uint32_t *)0xE000E018u)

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

static void on_fault(void) {
    harness_write("\nThe processor faulted.\n");
    semihost_exit(1);
}

extern uint32_t data_image[], data_start[], data_end[], bss_start[], bss_end[];
int main(void);

void on_reset(void) {
#if defined(__ARM_FP) || (defined(__ARM_FEATURE_MVE) && __ARM_FEATURE_MVE)
    CPACR |= 0xFu << 20; /* Coprocessors 10 and 11 are the FPU and Helium. */
    __asm__ volatile("dsb\n\tisb" : : : "memory");
#endif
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

/* The linker script puts the initial stack pointer before these. */
__attribute__((section(".vectors"), used)) static void (*const vectors[15])(void) = {
    on_reset, on_fault, on_fault, on_fault, on_fault, on_fault, on_fault,  on_fault,
    on_fault, on_fault, on_fault, on_fault, on_fault, on_fault, on_systick};
