/* Exact projections of byte rows by int8 weights, on the vector kernels.
 *
 * A panel is in 32-bit lanes, one for each of dot_bits neighbouring bits of the code. It holds the
 * thresholds for unsigned rows, those for signed rows, and then the weights four features at a
 * time, or two as int16 for a kernel that needs that. A kernel takes bytes of one signedness. The
 * others reach it shifted by 128, which their thresholds allow for. */
#include "vector.h"

#if defined(ENCODE_FLOAT_KERNELS) && !defined(HALFHASH_HALF_ONLY)

enum { ENCODE_DOT_BLOCK_ROWS = 48, ENCODE_STAGE_BYTES = 16384 };

/* A sum never comes near the ends of int32, so clamping changes no comparison. */
static int32_t encode_clamp_i32(int64_t value) {
    return value > INT32_MAX ? INT32_MAX : value < INT32_MIN ? INT32_MIN : (int32_t)value;
}

/* The words that a row takes in the kernel's form. */
static size_t encode_dot_words(const halfhash_encoder *encoder) {
    return (encoder->n_features + 3) / 4 * (encoder->kernels.widen_words ? 2 : 1);
}

static void encode_prepare_byte_panels(const halfhash_encoder *encoder, encode_group *group,
                                       core_arena *memory) {
    const size_t width = encoder->kernels.dot_bits, n_features = encoder->n_features;
    const size_t depth = encode_dot_words(encoder) + 2,
                 n_lanes = core_round_up(encoder->n_bits, width) * depth;
    int32_t *panels =
        n_features <= ENCODE_STAGE_BYTES ? (int32_t *)core_arena_take(memory, 4 * n_lanes) : NULL;
    if (!panels)
        return;
    for (size_t i = 0; i < n_lanes; i++)
        panels[i] = 0;

    for (size_t k = 0, bit = 0; k < group->count; k++, bit++) {
        bit = encode_next_bit_of(encoder, ENCODE_KIND_LINEAR, bit);
        int32_t *column = panels + bit / width * depth * width + bit % width;
        int64_t total = 0;
        for (size_t i = 0; i < n_features; i++) {
            const int8_t weight = core_i8_at(group->weights, k * n_features + i);
            const int16_t wide = weight;
            if (encoder->kernels.widen_words)
                core_copy_bytes((uint8_t *)&column[(2 + i / 2) * width] + i % 2 * 2, &wide, 2);
            else
                ((int8_t *)&column[(2 + i / 4) * width])[i % 4] = weight;
            total += weight;
        }
        const int64_t threshold = -(int64_t)core_read_i32(group->bias + 4 * k);
        const bool takes_signed = encoder->kernels.dot_is_signed;
        column[0] = encode_clamp_i32(threshold - (takes_signed ? 128 * total : 0));
        column[width] = encode_clamp_i32(threshold + (takes_signed ? 0 : 128 * total));
    }
    group->byte_panels = panels;
}

/* Copies the leading rows that hold bytes of the given form, and returns how many. */
static size_t encode_copy_as_bytes(const halfhash_encoder *encoder, const encode_batch *block,
                                   encode_byte_form form, uint8_t *bytes, size_t step) {
    const size_t n_features = encoder->n_features;
    if (block->type == ENCODE_F32 && form == ENCODE_UNSIGNED_BYTES && encoder->kernels.narrow)
        return encoder->kernels.narrow(block, n_features, bytes, step);
    size_t count = 0;
    for (; count < block->n_rows; count++, bytes += step) {
        const uint8_t *row = block->rows + count * block->stride;
        if (encode_type_size(block->type) == 1) {
            core_copy_bytes(bytes, row, n_features);
            continue;
        }
        if (encode_byte_form_of(row, block->type, n_features) != form)
            break;
        for (size_t i = 0; i < n_features; i++)
            bytes[i] = (uint8_t)(int32_t)encode_value_at(row, block->type, i);
    }
    return count;
}

/* Encodes the leading rows of `block` that are of the given form, and returns how many. */
CORE_NOINLINE static size_t encode_bytes(const halfhash_encoder *encoder, const encode_group *group,
                                         const encode_batch *block, encode_byte_form form) {
    const encode_kernels *kernels = &encoder->kernels;
    const size_t width = kernels->dot_bits, n_words = (encoder->n_features + 3) / 4;
    const bool is_signed = form == ENCODE_SIGNED_BYTES,
               needs_shift = is_signed != kernels->dot_is_signed;
    const size_t depth = encode_dot_words(encoder);
    uint32_t words[ENCODE_STAGE_BYTES / 4] CORE_ALIGNED;
    encode_batch bytes = encode_rows_from(encoder, block, 0, ENCODE_STAGE_BYTES / 4 / n_words);
    if (encode_type_size(block->type) > 1 || encoder->n_features % 4 || needs_shift) {
        for (size_t i = 1; i <= bytes.n_rows; i++)
            words[i * n_words - 1] = 0;
        bytes.n_rows = encode_copy_as_bytes(encoder, &bytes, form, (uint8_t *)words, 4 * n_words);
        bytes.rows = (const uint8_t *)words;
        bytes.stride = 4 * n_words;
        for (size_t i = 0, end = needs_shift ? bytes.n_rows * n_words : 0; i < end; i++)
            words[i] ^= 0x80808080;
    }
#ifdef CORE_X86
    uint32_t wide[ENCODE_STAGE_BYTES / 2] CORE_ALIGNED;
    if (kernels->widen_words) {
        for (size_t i = 0; i < bytes.n_rows; i++)
            kernels->widen_words(bytes.rows + i * bytes.stride, n_words, wide + i * depth);
        bytes.rows = (const uint8_t *)wide;
        bytes.stride = 4 * depth;
    }
#endif
    uint64_t above[ENCODE_DOT_BLOCK_ROWS];
    for (size_t bit = 0; bytes.n_rows && bit < encoder->n_bits; bit += width) {
        const int32_t *panel = group->byte_panels + bit * (depth + 2);
        kernels->dot(&bytes, depth, panel + 2 * width, panel + is_signed * width, above);
        encode_add_bits(encoder, &bytes, bit, above);
    }
    return bytes.n_rows;
}

CORE_NOINLINE static void encode_byte_panels(const halfhash_encoder *encoder,
                                             const encode_group *group, const encode_batch *batch) {
    const size_t n_features = encoder->n_features;
    for (size_t first = 0; first < batch->n_rows;) {
        encode_batch block = encode_rows_from(encoder, batch, first, ENCODE_DOT_BLOCK_ROWS);
        /* Most rows that hold bytes at all hold unsigned ones, which are checked as they are
         * copied. */
        size_t count =
            encode_bytes(encoder, group, &block,
                         block.type == ENCODE_I8 ? ENCODE_SIGNED_BYTES : ENCODE_UNSIGNED_BYTES);
        if (!count)
            count = encode_bytes(encoder, group, &block, ENCODE_SIGNED_BYTES);
        if (!count) {
            do
                count++;
            while (count < block.n_rows &&
                   !encode_byte_form_of(block.rows + count * block.stride, block.type, n_features));
            block.n_rows = count;
            encode_panels(encoder, group, &block);
        }
        first += count;
    }
}

#endif
