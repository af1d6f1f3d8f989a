/* The decoder's vector kernels. They need splat, splat_u32, load, zip, min_i16, max_i16, max_i32,
 * scale_i16 and:
 *   load_i8_as_i16(p)                 half a vector of signed bytes
 *   add_products_i16(sums, a, b)      adds each product to one of the int32 sums
 *   add_chosen_i8(sums, bits, bytes)  adds byte i to one of the int16 sums if bit i is set
 *   total_i32(a), least_i32(a, b)     over all lanes */
#define LANES (sizeof(VECTOR) / 2)
#define WORDS (sizeof(VECTOR) / 4)
#define SHORTS ISA(simd_shorts)
#define HALVES ISA(simd_halves) /* Unsigned lanes may wrap. */

typedef float ISA(decode_floats) __attribute__((vector_size(sizeof(VECTOR))));
typedef int32_t ISA(decode_integers) __attribute__((vector_size(sizeof(VECTOR))));
typedef int16_t ISA(decode_narrowed) __attribute__((vector_size(sizeof(VECTOR) / 2)));

TARGET static void ISA(decode_centre)(float *floats, size_t count, float scale, float divisor,
                                      const uint8_t *mean) {
    size_t i = 0;
    for (; i + WORDS <= count; i += WORDS) {
        const ISA(decode_floats) some =
            (ISA(decode_floats))ISA(simd_load)(floats + i) * scale / divisor -
            (ISA(decode_floats))ISA(simd_load)(mean + 4 * i);
        __builtin_memcpy(floats + i, &some, sizeof some);
    }
    decode_centre_portable(floats + i, count - i, scale, divisor, mean + 4 * i);
}

TARGET static int32_t ISA(decode_largest)(const float *floats, size_t count) {
    const size_t whole = count / WORDS * WORDS;
    VECTOR largest =
        ISA(simd_splat_u32)((uint32_t)decode_largest_portable(floats + whole, count - whole));
    for (size_t i = 0; i < whole; i += WORDS)
        largest = ISA(simd_max_i32)(
            largest, (VECTOR)((ISA(decode_integers))ISA(simd_load)(floats + i) & 0x7FFFFFFF));
    return ~ISA(simd_least_i32)(~largest, ~largest);
}

/* The squares' upper and lower 14 bits are summed apart. Either sum is at most 2^14 * 65535. */
TARGET static uint64_t ISA(decode_round)(const float *floats, size_t count, float scale,
                                         int16_t *values) {
    ISA(decode_integers) upper = (ISA(decode_integers))ISA(simd_splat)(0), lower = upper;
    size_t i = 0;
    for (; i + WORDS <= count; i += WORDS) {
        const ISA(decode_floats) scaled = (ISA(decode_floats))ISA(simd_load)(floats + i) * scale;
        const ISA(decode_integers) halves =
            __builtin_convertvector(scaled * 2, ISA(decode_integers));
        const ISA(decode_integers) some = halves - halves / 2, squares = some * some;
        const ISA(decode_narrowed) narrowed = __builtin_convertvector(some, ISA(decode_narrowed));
        __builtin_memcpy(values + i, &narrowed, sizeof narrowed);
        upper += squares >> 14;
        lower += squares & 0x3FFF;
    }
    return ((uint64_t)ISA(simd_total_i32)((VECTOR)upper) << 14) +
           (uint64_t)ISA(simd_total_i32)((VECTOR)lower) +
           decode_round_portable(floats + i, count - i, scale, values + i);
}

TARGET INLINE VECTOR ISA(decode_splat_i16)(int32_t value) {
    return ISA(simd_splat_u32)(((uint32_t)value & 0xFFFF) * 0x10001);
}

TARGET INLINE VECTOR ISA(decode_lane_numbers)(void) {
    static const int16_t numbers[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                        11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                        22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
    return ISA(simd_load)(numbers);
}

/* A row's last vector overlaps the one before it. This clears the lanes that they share. */
TARGET INLINE VECTOR ISA(decode_clear_overlap)(VECTOR last, size_t n_features) {
    const VECTOR shared = ISA(decode_splat_i16)((int32_t)((0 - n_features) % LANES));
    return (VECTOR)((SHORTS)last & ((SHORTS)ISA(decode_lane_numbers)() >= (SHORTS)shared));
}

TARGET static void ISA(decode_project)(const decode_matrix *matrix, const int16_t *values,
                                       int32_t *sums) {
#ifdef CORE_SMALL_WASM
    enum { DECODE_ROWS = 4 };
#else
    enum { DECODE_ROWS = 8 };
#endif
    const size_t n_features = matrix->n_features, n_bits = matrix->n_bits;
    if (n_features < LANES || n_bits < DECODE_ROWS) {
        decode_project_portable(matrix, values, sums);
        return;
    }
    const size_t last = n_features - LANES;
    const VECTOR tail = ISA(decode_clear_overlap)(ISA(simd_load)(values + last), n_features);
    for (size_t next = 0; next < n_bits; next += DECODE_ROWS) {
        const size_t bit = core_min_size(next, n_bits - DECODE_ROWS);
        const uint8_t *weights = matrix->weights + bit * n_features;
        VECTOR parts[DECODE_ROWS];
        UNROLL for (size_t k = 0; k < DECODE_ROWS; k++) {
            const VECTOR own = ISA(simd_load_i8_as_i16)(weights + k * n_features + last);
            parts[k] = ISA(simd_add_products_i16)(ISA(simd_splat)(0), own, tail);
        }
        for (size_t i = 0; i < last; i += LANES) {
            const VECTOR some = ISA(simd_load)(values + i);
            UNROLL for (size_t k = 0; k < DECODE_ROWS; k++) {
                const VECTOR own = ISA(simd_load_i8_as_i16)(weights + k * n_features + i);
                parts[k] = ISA(simd_add_products_i16)(parts[k], own, some);
            }
        }
        UNROLL for (size_t k = 0; k < DECODE_ROWS; k++) {
            sums[bit + k] = ISA(simd_total_i32)(parts[k]);
        }
    }
}

/* The energy of `width` vectors of features, from `feature` on. */
TARGET INLINE uint64_t ISA(decode_energy_of)(const decode_matrix *matrix, const uint8_t *code,
                                             size_t feature, size_t width) {
    enum { DECODE_RUN = 255 }; /* This many weights add up within int16. */
    int32_t sums[DECODE_WIDTH * LANES];
    for (size_t first = 0; first < matrix->n_bits; first += DECODE_RUN) {
        SHORTS parts[DECODE_WIDTH];
        UNROLL for (size_t k = 0; k < width; k++) { parts[k] = (SHORTS)ISA(simd_splat)(0); }
        for (size_t bit = first; bit < core_min_size(first + DECODE_RUN, matrix->n_bits); bit++) {
            const uint8_t *weights = matrix->weights + bit * matrix->n_features + feature;
            const SHORTS sign = (SHORTS)ISA(decode_splat_i16)(decode_sign_at(code, bit));
            UNROLL for (size_t k = 0; k < width; k++) {
                parts[k] += (SHORTS)ISA(simd_load_i8_as_i16)(weights + k * LANES) * sign;
            }
        }
        for (size_t i = 0; i < width * LANES; i++)
            sums[i] = (first ? sums[i] : 0) + core_i16_at((const uint8_t *)parts, i);
    }
    uint64_t energy = 0;
    for (size_t i = 0; matrix->n_bits && i < width * LANES; i++)
        energy += (uint64_t)((int64_t)sums[i] * sums[i]);
    return energy;
}

TARGET static uint64_t ISA(decode_energy)(const decode_matrix *matrix, const uint8_t *code) {
    uint64_t energy = 0;
    size_t feature = 0;
    for (; feature + DECODE_WIDTH * LANES <= matrix->n_features; feature += DECODE_WIDTH * LANES)
        energy += ISA(decode_energy_of)(matrix, code, feature, DECODE_WIDTH);
    for (; feature + LANES <= matrix->n_features; feature += LANES)
        energy += ISA(decode_energy_of)(matrix, code, feature, 1);
    return energy + decode_energy_from(matrix, code, feature);
}

TARGET static void ISA(decode_move)(const decode_search *search, const decode_moves *moves) {
    const int16_t *couplings[DECODE_MOVES];
    VECTOR shares[DECODE_MOVES];
    UNROLL for (size_t k = 0; k < DECODE_MOVES; k++) {
        couplings[k] = moves->couplings[k];
        shares[k] = ISA(decode_splat_i16)(moves->shares[k]);
    }
    int16_t *fields = search->fields;
    for (size_t i = 0, count = search->count; i < count; i += LANES) {
        HALVES sum = (HALVES)ISA(simd_load)(fields + i);
        UNROLL for (size_t k = 0; k < DECODE_MOVES; k++) {
            sum += (HALVES)ISA(simd_scale_i16)(ISA(simd_load)(couplings[k] + i), shares[k]);
        }
        __builtin_memcpy(fields + i, &sum, sizeof sum);
    }
}

/* Each lane keeps its least cost, and the first bit that had it. */
TARGET static int32_t ISA(decode_flip)(const decode_search *search, const int16_t *couplings,
                                       int16_t share) {
    const VECTOR shares = ISA(decode_splat_i16)(share);
    const int16_t *signs = search->signs, *floors = search->floors;
    int16_t *fields = search->fields;
    SHORTS bits = (SHORTS)ISA(decode_lane_numbers)();
    VECTOR least = ISA(decode_splat_i16)(INT16_MAX), where = (VECTOR)bits;
    for (size_t i = 0, count = search->count; i < count; i += LANES, bits += (int16_t)LANES) {
        const VECTOR change = ISA(simd_scale_i16)(ISA(simd_load)(couplings + i), shares);
        const HALVES sum = (HALVES)ISA(simd_load)(fields + i) + (HALVES)change;
        __builtin_memcpy(fields + i, &sum, sizeof sum);
        const HALVES product = sum * (HALVES)ISA(simd_load)(signs + i);
        const VECTOR cost = ISA(simd_max_i16)((VECTOR)product, ISA(simd_load)(floors + i));
        where = ISA(simd_max_i16)(where, (VECTOR)(bits & ((SHORTS)cost < (SHORTS)least)));
        least = ISA(simd_min_i16)(least, cost);
    }
    return ISA(simd_least_i32)(ISA(simd_zip)(where, least, 2, false),
                               ISA(simd_zip)(where, least, 2, true));
}

TARGET static void ISA(decode_weigh)(const int8_t *weights, const uint8_t *codes, size_t n_bytes,
                                     const uint32_t *rows, size_t count, int32_t *sums) {
    /* The bytes of code for a vector of weights. 128 steps of two weights fit an int16 lane. */
    const size_t step = sizeof(VECTOR) / 8, whole = n_bytes / step * step;
    if (n_bytes > 128 * step) {
        decode_weigh_portable(weights, codes, n_bytes, rows, count, sums);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const uint8_t *code = codes + (size_t)rows[i] * n_bytes;
        VECTOR part = ISA(simd_splat)(0);
        for (size_t byte = 0; byte < whole; byte += step) {
            uint64_t bits = 0;
            __builtin_memcpy(&bits, code + byte, sizeof(VECTOR) / 8);
            part = ISA(simd_add_chosen_i8)(part, bits, ISA(simd_load)(weights + 8 * byte));
        }
        if (whole < n_bytes) {
            uint64_t bits = 0;
            for (size_t byte = n_bytes; byte-- > whole;)
                bits = bits << 8 | code[byte];
            part = ISA(simd_add_chosen_i8)(part, bits, ISA(simd_load)(weights + 8 * whole));
        }
        part = ISA(simd_add_products_i16)(ISA(simd_splat)(0), part, ISA(decode_splat_i16)(1));
        sums[i] = ISA(simd_total_i32)(part);
    }
}

static void ISA(decode_use)(decode_kernels *kernels) {
    kernels->centre = ISA(decode_centre);
    kernels->largest = ISA(decode_largest);
    kernels->round = ISA(decode_round);
    kernels->project = ISA(decode_project);
    kernels->energy = ISA(decode_energy);
    kernels->move = ISA(decode_move);
    kernels->flip = ISA(decode_flip);
    kernels->weigh = ISA(decode_weigh);
}

#undef LANES
#undef WORDS
#undef SHORTS
#undef HALVES
