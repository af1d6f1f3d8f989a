/* The angle and the row of each keypoint. See simd/common.h for how this file is used.
 *
 * Each lane works on a keypoint of its own, so the portable code is this file with one lane. No
 * value leaves int16. The bounds rest on the pyramid's filter, which keeps neighbouring pixels of a
 * level within 110 of each other.
 *
 * It needs VALUES (the type), LANES, STEP (the specifiers of a small function), EACH (which unrolls
 * a loop), and these keypoints_ operations:
 *   splat(value), load(p), store(p, values), min(a, b), max(a, b), abs(a)
 *   above(a, b)               -1 where a > b, and 0 elsewhere
 *   scale(a, b)               a * b / 2^15, rounded half up
 *   locate(source, pyramid, batch, first)
 *   load_square(source, x, y, square)   the 2 x 2 pixels at that offset from each keypoint
 *   pool_row(last, row, pooled)   as in portable.c
 *   store_bytes(row, four)    four bytes of each lane's row */

#define OP(name) ISA(keypoints_##name)
#ifdef CORE_SMALL_WASM
#define KEYPOINTS_EACH_LONG
#else
#define KEYPOINTS_EACH_LONG EACH
#endif

/* Each keypoint's place within its pixel, and how far its level reaches to each side. */
typedef struct {
    OP(source) source;
    VALUES dx, dy, left, right, top, bottom;
} OP(place);

TARGET STEP VALUES OP(choose)(VALUES mask, VALUES yes, VALUES no) {
    return (mask & yes) | (~mask & no);
}
TARGET STEP VALUES OP(times)(VALUES a, int fraction) { return OP(scale)(a, OP(splat)(fraction)); }

TARGET STEP VALUES OP(clamp)(VALUES a, VALUES low, VALUES high) {
    return OP(min)(OP(max)(a, low), high);
}

/* a / b in units of 2^-n_bits, rounded down, for 0 <= a < b <= 2^14. */
TARGET STEP VALUES OP(divide)(VALUES a, VALUES b, int n_bits) {
    VALUES quotient = OP(splat)(0);
    while (n_bits--) {
        const VALUES fits = ~OP(above)(b, a + a);
        a += a - (fits & b);
        quotient += quotient - fits;
    }
    return quotient;
}

/* The power of 2, up to 2^8, that takes `largest` to `least` or above. */
TARGET STEP VALUES OP(gain)(VALUES largest, int least) {
    VALUES gain = OP(splat)(1);
    for (int i = 0; i < 8; i++)
        gain += gain & OP(above)(OP(splat)(least), largest * gain);
    return gain;
}

/* 2^14 sin(angle), by a polynomial on the quarter turn to each side of 0. */
TARGET STEP VALUES OP(sine)(VALUES angle) {
    const VALUES folded = 8192 - OP(abs)((((angle & 32767) - 24576) & 32767) - 16384);
    const VALUES t = OP(clamp)(folded, OP(splat)(-8191), OP(splat)(8191)) * 4;
    const VALUES t2 = OP(scale)(t, t);
    return OP(scale)(t, 25733 - OP(scale)(t2, 10538 - OP(times)(t2, 1191)));
}

/* The weight 1 - (d / 5)^2 of a gradient at a distance d from the keypoint, given in subpixels. */
TARGET STEP VALUES OP(window)(VALUES distance) {
    const VALUES t = OP(min)(OP(abs)(distance), OP(splat)(5 * KEYPOINTS_SUBPIXELS)) * 102;
    return 32513 - OP(scale)(t, t);
}

/* The first two harmonics of the histogram of gradient directions, as two pairs of cosine and sine
 * terms. Rows of 10 gradients of at most 16 * 220 have weights that add up to less than 6.7. */
TARGET STEP void OP(find_harmonics)(const OP(place) * at, VALUES *harmonics) {
    enum { SIDE = KEYPOINTS_PATCH, HALF = SIDE / 2 };
    /* At the edge of its level the patch moves inward, and the window stays on the keypoint. */
    const VALUES left = OP(clamp)(OP(splat)(-HALF), at->left, at->right - OP(splat)(SIDE - 1));
    const VALUES top = OP(clamp)(OP(splat)(-HALF), at->top, at->bottom - OP(splat)(SIDE - 1));
    VALUES weights[SIDE - 1], patch[3][SIDE + 1];
    VALUES distance = left * KEYPOINTS_SUBPIXELS + KEYPOINTS_SUBPIXELS / 2 - at->dx;
    for (int i = 0; i < SIDE - 1; i++, distance += KEYPOINTS_SUBPIXELS)
        weights[i] = OP(window)(distance);
    EACH for (int k = 0; k < 4; k++) { harmonics[k] = OP(splat)(0); }

    distance = top * KEYPOINTS_SUBPIXELS + KEYPOINTS_SUBPIXELS / 2 - at->dy;
    for (int j = 0; j < SIDE; j++) {
        VALUES *row = patch[j % 3], *next = patch[(j + 1) % 3];
        const VALUES *last = patch[(j + 2) % 3];
        for (int i = 0; j % 2 == 0 && i < SIDE; i += 2) {
            VALUES square[4];
            OP(load_square)(&at->source, left + OP(splat)(i), top + OP(splat)(j), square);
            row[i] = square[0] * 16, row[i + 1] = square[1] * 16;
            next[i] = square[2] * 16, next[i + 1] = square[3] * 16;
        }
        if (j == 0)
            continue;
        VALUES sums[4];
        EACH for (int k = 0; k < 4; k++) { sums[k] = OP(splat)(0); }
        KEYPOINTS_EACH_LONG for (int i = 0; i < SIDE - 1; i++) {
            const VALUES falling = row[i + 1] - last[i], rising = last[i + 1] - row[i];
            const VALUES gx = falling + rising, gy = falling - rising;
            sums[0] += OP(scale)(gx, weights[i]);
            sums[1] += OP(scale)(gy, weights[i]);
            sums[2] += OP(scale)(OP(abs)(gx) - OP(abs)(gy), weights[i]);
            sums[3] += OP(scale)(OP(abs)(falling) - OP(abs)(rising), weights[i]);
        }
        const VALUES weight = OP(window)(distance) >> 4;
        EACH for (int k = 0; k < 4; k++) { harmonics[k] += OP(scale)(sums[k], weight); }
        distance += KEYPOINTS_SUBPIXELS;
    }
}

/* Where the sum of the harmonics peaks: the best of 32 directions, and then a parabola. */
TARGET STEP VALUES OP(find_angle)(const OP(place) * at) {
    VALUES h[4], heights[32];
    OP(find_harmonics)(at, h);
    VALUES largest = OP(splat)(0);
    EACH for (int k = 0; k < 4; k++) { largest = OP(max)(largest, OP(abs)(h[k])); }
    const VALUES gain = OP(gain)(largest, 4096);
    h[0] *= gain, h[1] *= gain;
    h[2] = OP(times)(h[2] * gain, KEYPOINTS_SECOND_COSINE);
    h[3] = OP(times)(h[3] * gain, KEYPOINTS_SECOND_SINE);
    for (int k = 0; k < 16; k++) {
        const VALUES first = OP(times)(h[0], keypoints_cosines[k]) +
                             OP(times)(h[1], keypoints_cosines[(k + 24) % 32]);
        const VALUES second = OP(times)(h[2], keypoints_cosines[2 * k]) +
                              OP(times)(h[3], keypoints_cosines[(2 * k + 24) % 32]);
        heights[k] = second + first;
        heights[k + 16] = second - first;
    }
    VALUES best = heights[0], before = heights[31], after = heights[1], angle = OP(splat)(0);
    for (int k = 1; k < 32; k++) {
        const VALUES is_better = OP(above)(heights[k], best);
        best = OP(max)(heights[k], best);
        before = OP(choose)(is_better, heights[k - 1], before);
        after = OP(choose)(is_better, heights[(k + 1) % 32], after);
        angle = OP(choose)(is_better, OP(splat)(k * (KEYPOINTS_TURN / 32)), angle);
    }
    /* The peak lies at 1/2 of a step before `angle`, plus this share of a step. */
    const VALUES share = OP(divide)(best - before + 1, (best - before) + (best - after) + 2, 10);
    return (angle - 512 + share) & 32767;
}

/* One row of the turned grid, by bilinear interpolation, in 128ths of a grey level. Places are in
 * 1024ths of a pixel from the keypoint's pixel. Those outside the level move to its edge. */
TARGET STEP void OP(sample_row)(const OP(place) * at, VALUES x, VALUES y, VALUES ux, VALUES uy,
                                VALUES *samples) {
    const VALUES left = at->left * 1024, right = at->right * 1024 - 1;
    const VALUES top = at->top * 1024, bottom = at->bottom * 1024 - 1;
    for (int i = 0; i < KEYPOINTS_GRID; i++, x += ux, y += uy) {
        const VALUES px = OP(clamp)(x, left, right), py = OP(clamp)(y, top, bottom);
        const VALUES fx = (px & 1023) * 32, fy = (py & 1023) * 32;
        VALUES square[4];
        OP(load_square)(&at->source, px >> 10, py >> 10, square);
        EACH for (int k = 0; k < 4; k++) { square[k] *= 128; }
        const VALUES upper = square[0] + OP(scale)(square[1] - square[0], fx);
        const VALUES lower = square[2] + OP(scale)(square[3] - square[2], fx);
        samples[i] = upper + OP(scale)(lower - upper, fy);
    }
}

/* Histograms of gradient directions in 4 x 4 cells of the turned grid. */
TARGET STEP void OP(find_histograms)(const OP(place) * at, VALUES angle, VALUES *histograms) {
    const VALUES ux = OP(times)(OP(sine)(8192 - angle), 2 * KEYPOINTS_SPACING);
    const VALUES uy = OP(times)(OP(sine)(angle), 2 * KEYPOINTS_SPACING);
    const VALUES middle = OP(splat)(KEYPOINTS_GRID / 2);
    VALUES x = at->dx * (1024 / KEYPOINTS_SUBPIXELS) - (ux - uy) * middle;
    VALUES y = at->dy * (1024 / KEYPOINTS_SUBPIXELS) - (uy + ux) * middle;
    VALUES samples[2][KEYPOINTS_GRID], pooled[32];
    for (int j = 0; j < KEYPOINTS_GRID; j++, x -= uy, y += ux) {
        OP(sample_row)(at, x, y, ux, uy, samples[j % 2]);
        if (j == 0)
            continue;
        OP(pool_row)(samples[(j + 1) % 2], samples[j % 2], pooled);
        for (int cell = keypoints_first_cell(j - 1); cell <= keypoints_last_cell(j - 1); cell++) {
            const VALUES weight = OP(splat)(keypoints_pooling[cell][j - 1]);
            /* A cell's first row starts its sums, so that no zeros need be written. */
            const bool is_first = j == 1 || cell > keypoints_last_cell(j - 2);
            VALUES *sums = histograms + 32 * cell;
            for (int k = 0; is_first && k < 32; k++)
                sums[k] = OP(scale)(pooled[k], weight);
            for (int k = 0; !is_first && k < 32; k++)
                sums[k] += OP(scale)(pooled[k], weight);
        }
    }
}

/* Scales the largest value to 1023, and takes about 8 times the square root, as three lines. */
TARGET STEP void OP(store_row)(const VALUES *histograms, uint8_t *row) {
    VALUES largest = OP(splat)(32);
    for (int k = 0; k < HALFHASH_ROW_BYTES; k++)
        largest = OP(max)(largest, histograms[k]);
    const VALUES gain = OP(gain)(largest, 8192);
    const VALUES factor = OP(divide)(OP(splat)(511), (largest * gain) >> 1, 15);
    for (int k = 0; k < HALFHASH_ROW_BYTES; k += 4) {
        VALUES bytes[4];
        KEYPOINTS_EACH_LONG for (int i = 0; i < 4; i++) {
            const VALUES value = OP(scale)(histograms[k + i] * gain, factor);
            bytes[i] = OP(min)(value, OP(min)((value >> 2) + 48, (value >> 3) + 128));
        }
        OP(store_bytes)(row + k, bytes);
    }
}

TARGET static void OP(describe)(const uint8_t *pyramid, keypoints_batch *batch, size_t count) {
    for (size_t first = 0; first < count; first += LANES) {
        const VALUES x = OP(load)(batch->x + first), y = OP(load)(batch->y + first);
        const VALUES reach = OP(splat)(KEYPOINTS_REACH);
        OP(place) at;
        OP(locate)(&at.source, pyramid, batch, first);
        at.dx = OP(load)(batch->dx + first), at.dy = OP(load)(batch->dy + first);
        at.left = -OP(min)(x, reach),
        at.right = OP(min)(OP(load)(batch->width + first) - 1 - x, reach);
        at.top = -OP(min)(y, reach),
        at.bottom = OP(min)(OP(load)(batch->height + first) - 1 - y, reach);

        VALUES histograms[HALFHASH_ROW_BYTES];
        const VALUES angle = OP(find_angle)(&at);
        OP(store)(batch->angle + first, angle);
        OP(find_histograms)(&at, angle, histograms);
        OP(store_row)(histograms, batch->rows[first]);
    }
}

#undef OP
#undef VALUES
#undef LANES
#undef STEP
#undef EACH
#undef KEYPOINTS_EACH_LONG
