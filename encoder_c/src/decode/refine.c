/* Finds the bits b, as -1 and 1, for which b W is nearest a row's direction t, of length `reach`.
 *
 * The field of bit k is W[k] . (t - b W + b[k] W[k]), and flipping the bit adds 4 b[k] times its
 * field to the squared error. So the search needs only W t and the Gram matrix W W'. */
#include "state.h"

#ifndef HALFHASH_HALF_ONLY

/* A relaxed bit runs from -DECODE_ONE to DECODE_ONE, and smaller moves than this are not made. */
enum { DECODE_ONE = 16383, DECODE_MIN_MOVE = 2048 };
enum { DECODE_FLIPS_PER_BIT = 8, DECODE_MAX_FLIPS = 768, DECODE_TENURE = 6, DECODE_RECENT = 16 };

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

/* One sweep of mean-field annealing: each relaxed bit gets its best value, over a temperature in
 * sixteenths. 32 gives ridge regression, less than 16 drives bits outward, and 0 leaves only signs.
 * The fields learn of DECODE_MOVES moves at a time, so that the CPU can overlap their work. */
static void decode_sweep(const decode_decoder *decoder, const decode_search *search,
                         int32_t temperature) {
    const int32_t min_move = temperature ? DECODE_MIN_MOVE : 1;
    for (size_t bit = 0, n_bits = decoder->matrix.n_bits; bit < n_bits;) {
        decode_moves moves;
        size_t count = 0;
        for (; count < DECODE_MOVES && bit < n_bits; bit++) {
            const int32_t field = search->fields[bit], old = search->signs[bit];
            int32_t value = field > 0 ? DECODE_ONE : -DECODE_ONE;
            if (temperature)
                value = field * (2 * DECODE_ONE) / (decoder->diagonal[bit] * temperature / 16 + 1);
            value = value < DECODE_ONE ? value : DECODE_ONE;
            value = value > -DECODE_ONE ? value : -DECODE_ONE;
            const int32_t share = old - value, is_made = (share < 0 ? -share : share) >= min_move;
            search->signs[bit] = (int16_t)(old - share * is_made);
            moves.couplings[count] = decoder->couplings + bit * search->count;
            moves.shares[count] = (int16_t)share;
            count += (size_t)is_made;
        }
        for (; count < DECODE_MOVES; count++) {
            moves.couplings[count] = decoder->couplings;
            moves.shares[count] = 0;
        }
        decoder->kernels.move(search, &moves);
    }
}

/* Leaves the signs as -1 and 1, and packs them in work->code. */
static void decode_anneal(const decode_decoder *decoder, const decode_work *work) {
    static const uint8_t temperatures[] = {32, 18, 12, 9, 7, 0};
    for (size_t sweep = 0; sweep < sizeof temperatures; sweep++)
        decode_sweep(decoder, &work->search, temperatures[sweep]);
    int16_t *signs = work->search.signs;
    for (size_t byte = 0; byte < decoder->n_bytes; byte++) {
        unsigned bits = 0;
        for (size_t bit = 8 * byte; bit < 8 * byte + 8; bit++) {
            signs[bit] = signs[bit] > 0 ? 1 : -1;
            bits |= (unsigned)(signs[bit] > 0) << bit % 8;
        }
        work->code[byte] = (uint8_t)bits;
    }
}

/* Tabu search: flips the cheapest bit even if the error rises, but none of the last few flipped.
 * `best` gets the best code that it met. */
static void decode_explore(const decode_decoder *decoder, const decode_work *work, uint8_t *best) {
    const decode_search *search = &work->search;
    const size_t n_bits = decoder->matrix.n_bits, n_bytes = decoder->n_bytes;
    const size_t n_flips = core_min_size(DECODE_FLIPS_PER_BIT * n_bits, DECODE_MAX_FLIPS);
    const size_t tenure = core_min_size(DECODE_TENURE, n_bits / 2);
    uint16_t recent[DECODE_RECENT];
    int32_t excess = 0; /* of the error over the best so far */
    core_copy_bytes(best, work->code, n_bytes);
    uint32_t key = (uint32_t)decoder->kernels.flip(search, decoder->couplings, 0);
    for (size_t flip = 0; flip < n_flips; flip++) {
        const size_t bit = key & 0xFFFF;
        const int16_t sign = search->signs[bit];
        excess += decode_wrap((int32_t)(key >> 16));
        search->signs[bit] = (int16_t)-sign;
        search->floors[bit] = INT16_MAX;
        recent[flip % DECODE_RECENT] = (uint16_t)bit;
        if (flip >= tenure)
            search->floors[recent[(flip - tenure) % DECODE_RECENT]] = INT16_MIN;
        key = (uint32_t)decoder->kernels.flip(search, decoder->couplings + bit * search->count,
                                              (int16_t)(sign * INT16_MAX));
        work->code[bit / 8] ^= (uint8_t)(1 << bit % 8);
        if (excess < 0) {
            excess = 0;
            core_copy_bytes(best, work->code, n_bytes);
        }
    }
}

HALFHASH_INTERNAL void halfhash_decode_refine(const decode_decoder *decoder, const uint8_t *row,
                                              encode_type type, uint8_t *code, uint8_t *norms,
                                              void *memory) {
    decode_work work;
    decode_row centred;
    decode_find_work(decoder, &work, memory);
    decode_project_row(decoder, row, type, &work, &centred);
    decode_start_search(decoder, &work, centred.rounded_length);
    decode_anneal(decoder, &work);
    decode_explore(decoder, &work, code);
    const double share = centred.length > 0 ? centred.length / centred.full_length : 0;
    decode_write_norms(centred.full_length, share / decode_code_length(decoder, code), norms);
}

#endif
