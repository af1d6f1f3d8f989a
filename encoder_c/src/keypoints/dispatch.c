/* Chooses the kernels of extraction for a CPU. */
#include "kernels.h"

static void keypoints_choose_kernels(keypoints_kernels *kernels, uint32_t cpu) {
    (void)cpu;
#if defined(CORE_HELIUM) && defined(HALFHASH_SMALL)
    /* The build runs only where Helium is, and this lets the compiler drop the portable kernels. */
    cpu |= HALFHASH_CPU_HELIUM;
#endif
    kernels->to_grey = keypoints_to_grey_portable;
    kernels->filter_columns = keypoints_filter_columns_portable;
    kernels->filter_line = keypoints_filter_line_portable;
    kernels->respond = keypoints_respond_portable;
    kernels->find_maxima = keypoints_find_maxima_portable;
    kernels->describe = keypoints_describe_portable;
#define KEYPOINTS_USE(name, needs)                                                                 \
    if (core_has_all(cpu | CORE_ASSURED_CPU, needs))                                               \
        keypoints_use_##name(kernels);
    KEYPOINTS_INSTRUCTION_SETS(KEYPOINTS_USE)
}
