/* Chooses the decoder's kernels for a CPU. */
#include "kernels.h"

#ifndef HALFHASH_HALF_ONLY

static void decode_choose_kernels(decode_kernels *kernels, uint32_t cpu) {
    (void)cpu;
    kernels->centre = decode_centre_portable;
    kernels->largest = decode_largest_portable;
    kernels->round = decode_round_portable;
    kernels->project = decode_project_portable;
    kernels->energy = decode_energy_portable;
    kernels->move = decode_move_portable;
    kernels->flip = decode_flip_portable;
    kernels->weigh = decode_weigh_portable;
#define DECODE_USE(name, needs)                                                                    \
    if (core_has_all(cpu | CORE_ASSURED_CPU, needs))                                               \
        decode_use_##name(kernels);
    DECODE_INSTRUCTION_SETS(DECODE_USE)
}

#endif
