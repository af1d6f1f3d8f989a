/* Finds what the CPU can do. */
#include "cpu.h"
#include "x86_features.h"

#ifdef CORE_X86
#include <cpuid.h>

uint32_t halfhash_cpu_features(void) {
    unsigned a, b, c, d;
    core_x86_report report = {0, 0, 0, 0, 0};
    if (__get_cpuid(1, &a, &b, &c, &d))
        report.leaf1_ecx = c;
    if (__get_cpuid_count(7, 0, &a, &b, &c, &d)) {
        report.leaf7_ebx = b;
        report.leaf7_ecx = c;
        if (a >= 1 && __get_cpuid_count(7, 1, &a, &b, &c, &d))
            report.leaf7_1_eax = a;
    }
    if (report.leaf1_ecx & CORE_X86_OSXSAVE) /* Without it, xgetbv itself is illegal. */
        __asm__ volatile("xgetbv" : "=a"(report.xcr0), "=d"(d) : "c"(0));
    return core_x86_features(report);
}

#else

/* Elsewhere the CPU has what the compiler was told that it has. */
uint32_t halfhash_cpu_features(void) {
#if defined(CORE_NEON) && defined(__ARM_FEATURE_DOTPROD)
    return HALFHASH_CPU_NEON | HALFHASH_CPU_NEON_DOT;
#elif defined(CORE_NEON) && defined(HALFHASH_OS_H) /* A package puts halfhash_os.h first. */
    return halfhash_os_has_dot() ? HALFHASH_CPU_NEON | HALFHASH_CPU_NEON_DOT : HALFHASH_CPU_NEON;
#elif defined(CORE_NEON)
    return HALFHASH_CPU_NEON;
#elif defined(CORE_HELIUM)
    return HALFHASH_CPU_HELIUM;
#elif defined(CORE_WASM)
    return HALFHASH_CPU_WASM_SIMD;
#else
    return 0;
#endif
}

#endif
