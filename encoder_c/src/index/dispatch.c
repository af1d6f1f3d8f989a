/* Chooses the kernels of the index for a CPU. */
#include "kernels.h"

static void index_choose_kernels(index_kernels *kernels, uint32_t cpu) {
    (void)cpu;
    kernels->distance = search_distance;
    kernels->keep_near = index_keep_near_portable;
#define INDEX_USE(name, needs)                                                                     \
    if (core_has_all(cpu | CORE_ASSURED_CPU, needs))                                               \
        index_use_##name(kernels);
    INDEX_INSTRUCTION_SETS(INDEX_USE)
}
