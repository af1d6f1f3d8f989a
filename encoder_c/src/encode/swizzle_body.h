/* HALF on one row of bytes, for instruction sets whose shuffle reaches only 16 bytes. See vector.h
 * for how this file is used.
 *
 * Each group of bits has a left and a right index vector for each chunk of the row. An index of
 * 0x80 gives zero, for a feature that lies in another chunk.
 *
 * Primitives, besides splat, load, load_lanes and bit_xor:
 *   swizzle(chunk, indices)
 *   bytes_above(a, b)         one bit for each int8 lane where a > b */

static void ISA(encode_prepare_shuffles)(const halfhash_encoder *encoder, uint8_t *table) {
    const size_t width = sizeof(VECTOR);
    for (size_t first = 0; first < encoder->n_bits; first += width)
        for (size_t chunk = 0; 16 * chunk < encoder->n_features; chunk++)
            for (size_t i = 0; i < 2 * width; i++) {
                const size_t feature = encode_tested_feature(encoder, first + i % width, i / width);
                const size_t place = encode_place_in_chunks(feature, encoder->n_features);
                *table++ = (uint8_t)(place / 16 == chunk ? place % 16 : 0x80);
            }
}

TARGET static void ISA(encode_half_shuffle)(const halfhash_encoder *encoder,
                                            const encode_batch *batch) {
    const size_t n_features = encoder->n_features, n_bytes = encoder->n_bytes;
    const size_t n_chunks = (n_features + 15) / 16, width = sizeof(VECTOR);
    const VECTOR flip = ISA(simd_splat)(encode_sign_flip(batch->type));
    for (size_t i = 0; i < batch->n_rows; i++) {
        const uint8_t *row = batch->rows + i * batch->stride, *table = encoder->shuffles;
        VECTOR chunks[HALFHASH_MAX_SHUFFLED / 16];
        for (size_t c = 0; c < n_chunks; c++)
            chunks[c] = ISA(simd_bit_xor)(
                ISA(simd_load_lanes)(row + encode_chunk_start(c, n_features), 0), flip);
        for (size_t byte = 0; byte < n_bytes; byte += width / 8) {
            VECTOR left = ISA(simd_splat)(0), right = left;
            for (size_t c = 0; c < n_chunks; c++, table += 2 * width) {
                left = ISA(simd_bit_xor)(left, ISA(simd_swizzle)(chunks[c], ISA(simd_load)(table)));
                right = ISA(simd_bit_xor)(
                    right, ISA(simd_swizzle)(chunks[c], ISA(simd_load)(table + width)));
            }
            const uint32_t bits = ISA(simd_bytes_above)(left, right);
            simd_copy_short(batch->codes + i * n_bytes + byte, &bits,
                            core_min_size(width / 8, n_bytes - byte));
        }
    }
}

static void ISA(encode_use_swizzles)(encode_kernels *kernels) {
    kernels->half_shuffle = ISA(encode_half_shuffle);
    kernels->prepare_shuffles = ISA(encode_prepare_shuffles);
    kernels->min_shuffled = 16;
    kernels->shuffle_window = 16;
    kernels->shuffles_beat_columns = false;
}
