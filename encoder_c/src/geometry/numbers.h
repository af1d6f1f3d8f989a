/* What the module needs of libm. */
#ifndef HALFHASH_GEOMETRY_NUMBERS_H
#define HALFHASH_GEOMETRY_NUMBERS_H

#include "../core/bytes.h"

static inline float geometry_abs(float x) { return x < -x ? -x : x; }
static inline float geometry_square(float x) { return x * x; }

static inline bool geometry_are_finite(const void *floats, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!core_is_finite(core_u32_at((const uint8_t *)floats, i)))
            return false;
    return true;
}

static inline bool geometry_is_positive(float x) { return geometry_are_finite(&x, 1) && x > 0; }

/* Halving the exponent is within 7% of the root, and each of Newton's steps squares the error. */
static inline float geometry_sqrt(float x) {
    if (!(x > 0))
        return 0;
    const uint32_t bits = core_u32_at((const uint8_t *)&x, 0) / 2 + 0x1FC00000;
    float root = core_f32_at((const uint8_t *)&bits, 0);
    for (size_t step = 0; step < 3; step++)
        root = (root + x / root) / 2;
    return root;
}

#endif
