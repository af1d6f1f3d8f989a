/* Floats that hold whole numbers, as OpenCV's SIFT does, become bytes. See simd/common.h for how
 * this file is used.
 *
 * Primitives, besides splat and load:
 *   low_bytes(floats)                      each truncated to int32, & 255
 *   mark_changes(marks, integers, floats)  sets bits of `marks` where the two are not equal
 *   pack_bytes(four vectors)               their lanes in order, one byte each
 *   is_zero(marks) */

TARGET static size_t ISA(encode_narrow)(const encode_batch *batch, size_t n_features,
                                        uint8_t *bytes, size_t step) {
    const size_t width = sizeof(VECTOR), n_rows = batch->n_rows, stride = batch->stride;
    const uint8_t *row = batch->rows;
    for (size_t i = 0; i < n_rows; i++, row += stride, bytes += step) {
        VECTOR changed = ISA(simd_splat)(0);
        for (size_t next = 0; next < n_features; next += width) {
            const size_t first =
                core_min_size(next, n_features - width); /* The last block overlaps. */
            VECTOR values[4];
            UNROLL for (size_t v = 0; v < 4; v++) {
                const VECTOR floats = ISA(simd_load)(row + 4 * first + v * width);
                values[v] = ISA(simd_low_bytes)(floats);
                changed = ISA(simd_mark_changes)(changed, values[v], floats);
            }
            const VECTOR packed = ISA(simd_pack_bytes)(values);
            __builtin_memcpy(bytes + first, &packed, width);
        }
        if (!ISA(simd_is_zero)(changed))
            return i;
    }
    return n_rows;
}
