/* Prints the feature mask for the five hexadecimal words of a made-up CPU and OS. */
#define CORE_X86 /* whatever this machine is */
#include "../../../encoder_c/src/core/x86_features.h"

#include <stdio.h>

int main(void) {
    core_x86_report r;
    while (scanf("%x %x %x %x %x", &r.leaf1_ecx, &r.leaf7_ebx, &r.leaf7_ecx, &r.leaf7_1_eax,
                 &r.xcr0) == 5)
        printf("%u\n", core_x86_features(r));
}
