/* halfhash_cpu_features(), plus what only the operating system can tell: whether an Arm CPU has the
 * dot product. It calls the C library, and so is no part of the runtime. */
#ifndef HALFHASH_OS_H
#define HALFHASH_OS_H

#include "halfhash.h"

#if defined(__aarch64__) && defined(__linux__)
/* <sys/auxv.h> would include <elf.h>, which a package named elf hides. */
unsigned long halfhash_os_has_bits(unsigned long type) __asm__("getauxval");

static inline int halfhash_os_has_dot(void) {
    return halfhash_os_has_bits(16) >> 20 & 1; /* AT_HWCAP and HWCAP_ASIMDDP */
}
#elif defined(__aarch64__) && defined(__APPLE__)
#include <sys/sysctl.h>

static inline int halfhash_os_has_dot(void) {
    int present = 0;
    size_t size = sizeof present;
    return !sysctlbyname("hw.optional.arm.FEAT_DotProd", &present, &size, NULL, 0) && present;
}
#else
static inline int halfhash_os_has_dot(void) { return 0; }
#endif

static inline uint32_t halfhash_os_cpu_features(void) {
    return halfhash_cpu_features() | (halfhash_os_has_dot() ? (uint32_t)HALFHASH_CPU_NEON_DOT : 0);
}

#endif
