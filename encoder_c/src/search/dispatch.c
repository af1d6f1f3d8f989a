/* Chooses the kernels of search for a CPU. */
#include "kernels.h"

static void search_choose_kernels(search_kernels *kernels, uint32_t cpu) {
    (void)cpu;
    kernels->instruction_set = "scalar";
    kernels->scan_one = search_scan_one_portable;
    kernels->scan_group = NULL;
    kernels->scan_blocks = NULL;
#define SEARCH_USE(name, needs)                                                                    \
    if (core_has_all(cpu | CORE_ASSURED_CPU, needs))                                               \
        search_use_##name(kernels);
    SEARCH_INSTRUCTION_SETS(SEARCH_USE)
}

const char *halfhash_search_kernel(uint32_t cpu) {
    search_kernels kernels;
    search_choose_kernels(&kernels, cpu);
    return kernels.instruction_set;
}
