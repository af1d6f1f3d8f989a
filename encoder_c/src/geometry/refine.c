/* Least squares for a homography. */
#include "homography.h"

enum { GEOMETRY_UNKNOWNS = 8 };

/* The upper triangle of the normal equations, with their right side as a last column. */
typedef float geometry_equations[GEOMETRY_UNKNOWNS][GEOMETRY_UNKNOWNS + 1];

static void geometry_add_pair(geometry_equations sums, const float *h, const geometry_pair *pair) {
    const float scale = 1 / geometry_depth(h, pair->from.x, pair->from.y);
    const float p[3] = {pair->from.x * scale, pair->from.y * scale, scale};
    const float u = h[0] * p[0] + h[1] * p[1] + h[2] * p[2], du = pair->to.x - u;
    const float v = h[3] * p[0] + h[4] * p[1] + h[5] * p[2], dv = pair->to.y - v;
    /* The derivatives of u are (p, 0, -u p), and those of v are (0, p, -v p). */
    for (size_t i = 0; i < 3; i++) {
        const float weighted = pair->weight * p[i];
        for (size_t j = i; j < 3; j++)
            sums[i][j] += weighted * p[j];
        for (size_t j = 0; j < 2; j++) {
            sums[i][6 + j] -= weighted * p[j] * u;
            sums[3 + i][6 + j] -= weighted * p[j] * v;
        }
        sums[i][8] += weighted * du;
        sums[3 + i][8] += weighted * dv;
        for (size_t j = i; j < 2; j++)
            sums[6 + i][6 + j] += weighted * p[j] * (u * u + v * v);
        if (i < 2)
            sums[6 + i][8] -= weighted * (u * du + v * dv);
    }
}

/* Adds weight * (h[i] + sign * h[j])^2 to the error, for i < j. */
static void geometry_add_tie(geometry_equations sums, const float *h, size_t i, size_t j,
                             float sign, float weight) {
    const float excess = h[i] + sign * h[j];
    sums[i][i] += weight;
    sums[j][j] += weight;
    sums[i][j] += sign * weight;
    sums[i][8] -= weight * excess;
    sums[j][8] -= sign * weight * excess;
}

/* Shear has a prior spread of a quarter of the scale, and each perspective term one of 1 / 7. */
static void geometry_add_prior(geometry_equations sums, const float *h, float stiffness) {
    const float scale_squared = (h[0] * h[0] + h[1] * h[1] + h[3] * h[3] + h[4] * h[4]) / 2;
    geometry_add_tie(sums, h, 0, 4, -1, 16 * stiffness / scale_squared);
    geometry_add_tie(sums, h, 1, 3, 1, 16 * stiffness / scale_squared);
    for (size_t i = 6; i < GEOMETRY_UNKNOWNS; i++) {
        sums[i][i] += 49 * stiffness;
        sums[i][8] -= 49 * stiffness * h[i];
    }
}

/* Gaussian elimination, which needs no pivoting on a positive definite matrix. */
static bool geometry_solve(geometry_equations sums, float *solution) {
    float diagonal[GEOMETRY_UNKNOWNS];
    for (size_t i = 0; i < GEOMETRY_UNKNOWNS; i++)
        diagonal[i] = sums[i][i];
    for (size_t i = 0; i < GEOMETRY_UNKNOWNS; i++) {
        if (!(sums[i][i] > 1e-6f * diagonal[i]))
            return false;
        for (size_t row = i + 1; row < GEOMETRY_UNKNOWNS; row++) {
            const float factor = sums[i][row] / sums[i][i];
            for (size_t column = row; column <= GEOMETRY_UNKNOWNS; column++)
                sums[row][column] -= factor * sums[i][column];
        }
    }
    for (size_t i = GEOMETRY_UNKNOWNS; i--;) {
        float rest = sums[i][GEOMETRY_UNKNOWNS];
        for (size_t j = i + 1; j < GEOMETRY_UNKNOWNS; j++)
            rest -= sums[i][j] * solution[j];
        solution[i] = rest / sums[i][i];
        if (!core_is_finite(core_u32_at((const uint8_t *)solution, i)))
            return false;
    }
    return true;
}

HALFHASH_INTERNAL bool halfhash_geometry_refine(float *h, const geometry_pair *pairs, size_t count,
                                                float stiffness) {
    geometry_equations sums;
    core_fill_bytes(sums, 0, sizeof sums);
    for (size_t at = 0; at < count; at++)
        geometry_add_pair(sums, h, &pairs[at]);
    for (size_t i = 0; i < 3; i++)
        for (size_t j = i; j < 3; j++)
            sums[3 + i][3 + j] = sums[i][j];
    if (stiffness > 0)
        geometry_add_prior(sums, h, stiffness);
    float step[GEOMETRY_UNKNOWNS];
    if (!geometry_solve(sums, step))
        return false;
    for (size_t i = 0; i < GEOMETRY_UNKNOWNS; i++)
        h[i] += step[i];
    return true;
}
