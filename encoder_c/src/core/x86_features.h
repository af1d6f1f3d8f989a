/* What cpuid and xgetbv mean. It is apart from their use, so that tests can play any CPU and OS. */
#ifndef HALFHASH_CORE_X86_FEATURES_H
#define HALFHASH_CORE_X86_FEATURES_H

#include "bytes.h"
#include "cpu.h"

#ifdef CORE_X86

typedef struct {
    uint32_t leaf1_ecx, leaf7_ebx, leaf7_ecx, leaf7_1_eax, xcr0;
} core_x86_report;

enum {
    CORE_X86_FMA = 1 << 12,
    CORE_X86_POPCNT = 1 << 23,
    CORE_X86_OSXSAVE = 1 << 27,
    CORE_X86_AVX = 1 << 28
};
enum {
    CORE_X86_AVX2 = 1 << 5,
    CORE_X86_VBMI = 1 << 1,
    CORE_X86_VNNI = 1 << 11,
    CORE_X86_VPOPCNTDQ = 1 << 14
};
enum { CORE_X86_AVX_VNNI = 1 << 4, CORE_X86_SAVES_YMM = 0x06, CORE_X86_SAVES_ZMM = 0xE6 };
#define CORE_X86_AVX512_F_DQ_BW_VL (1u << 16 | 1u << 17 | 1u << 30 | 1u << 31)

static inline uint32_t core_x86_features(core_x86_report cpu) {
    if (!core_has_all(cpu.leaf1_ecx,
                      CORE_X86_FMA | CORE_X86_POPCNT | CORE_X86_OSXSAVE | CORE_X86_AVX) ||
        !core_has_all(cpu.leaf7_ebx, CORE_X86_AVX2) || !core_has_all(cpu.xcr0, CORE_X86_SAVES_YMM))
        return 0;
    uint32_t mask = HALFHASH_CPU_AVX2;
    if (cpu.leaf7_1_eax & CORE_X86_AVX_VNNI)
        mask |= HALFHASH_CPU_AVX_VNNI;
#ifdef __APPLE__ /* macOS starts to save a thread's ZMM registers when it first uses them. */
    cpu.xcr0 |= CORE_X86_SAVES_ZMM;
#endif
    if (!core_has_all(cpu.leaf7_ebx, CORE_X86_AVX512_F_DQ_BW_VL) ||
        !core_has_all(cpu.xcr0, CORE_X86_SAVES_ZMM))
        return mask;
    mask |= HALFHASH_CPU_AVX512;
    if (cpu.leaf7_ecx & CORE_X86_VBMI)
        mask |= HALFHASH_CPU_AVX512_VBMI;
    if (cpu.leaf7_ecx & CORE_X86_VNNI)
        mask |= HALFHASH_CPU_AVX512_VNNI;
    if (cpu.leaf7_ecx & CORE_X86_VPOPCNTDQ)
        mask |= HALFHASH_CPU_AVX512_VPOPCNTDQ;
    return mask;
}

#endif

#endif
