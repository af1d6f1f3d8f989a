/* Finds the bits b, as -1 and 1, for which b W is nearest a row's direction t, of length `reach`.
 *
 * The field of bit k is W[k] . (t - b W + b[k] W[k]), and flipping the bit adds 4 b[k] times its
 * field to the squared error. So the search needs only W t and the Gram matrix W W'. */
#include "state.h"

#ifndef HALFHASH_HALF_ONLY

/* A relaxed bit runs from -DECODE_ONE to DECODE_ONE, and smaller moves than this are not made. */
enum { DECODE_ONE = 16383, DECODE_MIN_MOVE = 1024 };
enum { DECODE_SWEEPS = 6, DECODE_FLIPS_PER_BIT = 8, DECODE_MAX_FLIPS = 768, DECODE_TENURE = 8 };

static void decode_start_search(const decode_decoder *decoder, const decode_work *work,
                                double rounded_length) {
    const decode_search *search = &work->search;
    const size_t n_bits = decoder->matrix.n_bits;
    const float scale =
        rounded_length > 0 ? (float)(decoder->gram_scale * decoder->reach / rounded_length) : 0;
    for (size_t bit = 0; bit < n_bits; bit++)
        search->fields[bit] = (int16_t)decode_round((float)work->sums[bit] * scale);
    for (size_t bit = n_bits; bit < search->count; bit++)
        search->fields[bit] = 0;
    for (size_t bit = 0; bit < search->count; bit++) {
        search->signs[bit] = 0;
        search->floors[bit] = bit < n_bits ? INT16_MIN : INT16_MAX;
    }
}

static void decode_move(const decode_decoder *decoder, const decode_search *search, size_t bit,
                        int32_t share) {
    decoder->kernels.couple(search, decoder->couplings + bit * search->count, (int16_t)share);
}

/* Mean-field annealing: each sweep sets each relaxed bit to its best value over a temperature. At
 * 2 that is ridge regression, and below 1 it drives bits to their ends. */
static void decode_anneal(const decode_decoder *decoder, const decode_search *search) {
    const size_t n_bits = decoder->matrix.n_bits;
    for (int32_t sweep = 0; sweep < DECODE_SWEEPS; sweep++) {
        const int32_t sixteenths = 32 - 5 * sweep;
        for (size_t bit = 0; bit < n_bits; bit++) {
            const int32_t stiffness = decoder->diagonal[bit] * sixteenths / 16 + 1;
            const int32_t wanted = (int32_t)search->fields[bit] * (2 * DECODE_ONE) / stiffness;
            const int32_t value = wanted > DECODE_ONE    ? DECODE_ONE
                                  : wanted < -DECODE_ONE ? -DECODE_ONE
                                                         : wanted;
            const int32_t share = search->signs[bit] - value;
            if (share >= DECODE_MIN_MOVE || share <= -DECODE_MIN_MOVE) {
                decode_move(decoder, search, bit, share);
                search->signs[bit] = (int16_t)value;
            }
        }
    }
}

static void decode_harden(const decode_decoder *decoder, const decode_search *search) {
    for (size_t bit = 0; bit < decoder->matrix.n_bits; bit++) {
        const int32_t sign = search->fields[bit] > 0 ? 1 : -1;
        if (search->signs[bit] != sign * DECODE_ONE)
            decode_move(decoder, search, bit, search->signs[bit] - sign * DECODE_ONE);
        search->signs[bit] = (int16_t)sign;
    }
}

static void decode_pack_signs(const decode_decoder *decoder, const int16_t *signs, uint8_t *code) {
    for (size_t byte = 0; byte < decoder->n_bytes; byte++) {
        unsigned bits = 0;
        for (size_t bit = 0; bit < 8; bit++)
            bits |= (unsigned)(signs[8 * byte + bit] > 0) << bit;
        code[byte] = (uint8_t)bits;
    }
}

/* Tabu search: flips the cheapest bit even if the error rises, but none of the last few flipped.
 * `code` gets the best bits that it met. */
static void decode_explore(const decode_decoder *decoder, const decode_search *search,
                           uint8_t *code) {
    const size_t n_bits = decoder->matrix.n_bits;
    const size_t n_flips = core_min_size(DECODE_FLIPS_PER_BIT * n_bits, DECODE_MAX_FLIPS);
    const size_t tenure = core_min_size(DECODE_TENURE, n_bits / 2);
    uint16_t recent[DECODE_TENURE + 1];
    int32_t excess = 0; /* of the error over the best so far */
    bool is_best = true;
    for (size_t flip = 0; flip < n_flips; flip++) {
        const uint32_t key = (uint32_t)decoder->kernels.cheapest(search);
        const size_t bit = key & 0xFFFF;
        const int32_t cost = decode_wrap((int32_t)(key >> 16));
        if (is_best && cost >= 0)
            decode_pack_signs(decoder, search->signs, code);
        excess += cost;
        is_best = excess < 0;
        excess = is_best ? 0 : excess;

        decode_move(decoder, search, bit, search->signs[bit] * INT16_MAX);
        search->signs[bit] = (int16_t)-search->signs[bit];
        search->floors[bit] = INT16_MAX;
        recent[flip % (DECODE_TENURE + 1)] = (uint16_t)bit;
        if (flip >= tenure)
            search->floors[recent[(flip - tenure) % (DECODE_TENURE + 1)]] = INT16_MIN;
    }
    if (is_best)
        decode_pack_signs(decoder, search->signs, code);
}

HALFHASH_INTERNAL void halfhash_decode_refine(const decode_decoder *decoder, const uint8_t *row,
                                              encode_type type, uint8_t *code, uint8_t *norms,
                                              void *memory) {
    decode_work work;
    decode_row centred;
    decode_find_work(decoder, &work, memory);
    decode_project_row(decoder, row, type, &work, &centred);
    decode_start_search(decoder, &work, centred.rounded_length);
    decode_anneal(decoder, &work.search);
    decode_harden(decoder, &work.search);
    decode_explore(decoder, &work.search, code);
    const double share = centred.length > 0 ? centred.length / centred.full_length : 0;
    decode_write_norms(centred.full_length, share / decode_code_length(decoder, code), norms);
}

#endif
