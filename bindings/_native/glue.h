/* What Python asks of C beyond the runtime: questions about the machine and the input, and loops
 * that exist only to be timed. */
#include "halfhash.h"

uint32_t probe_cpu_features(void);

/* This build's kernels, slowest first. The last entry has no name. */
typedef struct {
    const char *name;
    uint32_t needs;
} probe_kernel;
const probe_kernel *probe_kernels(void);

/* Reads every whole 256 bytes once. The result only keeps the loads from being optimised away. */
uint64_t probe_read(const uint8_t *bytes, size_t size, uint32_t cpu);

/* Below, `type` counts through uint8, int8, int16 and float32. */

/* The largest magnitude in a few rows from all over the batch. */
float probe_magnitude(int type, const void *rows, size_t n_rows, size_t stride, size_t n_features);

/* The encode call for that type, which for floats is the checked one. */
int probe_encode(const halfhash_encoder *encoder, int type, const void *rows, size_t n_rows,
                 size_t stride, uint8_t *codes);

/* Encodes with one unchecked call a row. */
int probe_encode_singly(const halfhash_encoder *encoder, int type, const void *rows, size_t n_rows,
                        size_t stride, uint8_t *codes, size_t n_bytes);
