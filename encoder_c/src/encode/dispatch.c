/* Chooses the encoder's kernels for a CPU. */
#include "encoder.h"

#ifdef ENCODE_VECTORS

/* Each instruction set replaces the kernels for which it has faster ones. */
static void encode_choose_kernels(encode_kernels *kernels, uint32_t cpu, size_t n_features) {
    kernels->instruction_set = "scalar";
    kernels->half_shuffle = NULL;
    kernels->half_columns = NULL;
    kernels->all_finite = NULL;
    kernels->narrow = NULL;
    kernels->panel_bits = 0;
#define ENCODE_USE(name, needs)                                                                    \
    if (core_has_all(cpu | CORE_ASSURED_CPU, needs))                                               \
        encode_use_##name(kernels, cpu, n_features);
    ENCODE_INSTRUCTION_SETS(ENCODE_USE)
}

#endif

static bool encode_row_is_finite(const halfhash_encoder *encoder, const uint8_t *floats) {
#ifdef ENCODE_VECTORS
    if (encoder->kernels.all_finite)
        return encoder->kernels.all_finite(floats, encoder->n_features);
#endif
    return encode_all_finite_portable(floats, encoder->n_features);
}
