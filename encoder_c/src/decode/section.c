/* Finds and checks the decoder's section. docs/reference/formats.md gives its layout. */
#include "../core/container.h"
#include "../encode/encoder.h"
#include "decoder.h"

#ifndef HALFHASH_HALF_ONLY

enum { DECODE_AT_RADIUS = 4, DECODE_AT_SPREAD = 8, DECODE_AT_REACH = 12, DECODE_AT_MEAN = 16 };

/* The payload of the last decoder section, if it has the right variant and length. */
static const uint8_t *decode_find_section(const halfhash_model *model) {
    const uint64_t d = halfhash_model_features(model), n = halfhash_model_bits(model);
    const uint8_t *payload = NULL;
    const uint32_t end = n ? core_sections_end(model->header) : 0;
    core_section section;
    for (uint32_t at = ENCODE_HEADER_BYTES;
         at < end && core_next_section(model->header, &at, end, &section);)
        if (section.tag == CORE_TAG('d', 'c', 'd', 'r'))
            payload = section.length == DECODE_AT_MEAN + (4 + n) * d ? section.payload : NULL;
    return payload && core_read_u32(payload) == 0 ? payload : NULL;
}

/* Whether a float is from 2^low to 2^high. Testing its bits refuses NaN under any compiler flag. */
static bool decode_is_within(const uint8_t *field, int low, int high) {
    const uint32_t bits = core_read_u32(field);
    return bits >= (uint32_t)(127 + low) << 23 && bits <= (uint32_t)(127 + high) << 23;
}

HALFHASH_INTERNAL bool halfhash_decode_is_present(const halfhash_model *model) {
    const uint8_t *payload = decode_find_section(model);
    if (!payload)
        return false;
    /* A mean within 2^100 is under half a step of the largest float, so centring cannot overflow.
     */
    for (size_t i = 0; i < halfhash_model_features(model); i++)
        if ((core_read_u32(payload + DECODE_AT_MEAN + 4 * i) & 0x7FFFFFFF) > UINT32_C(227) << 23)
            return false;
    return decode_is_within(payload + DECODE_AT_RADIUS, -100, 110) &&
           decode_is_within(payload + DECODE_AT_SPREAD, -100, 110) &&
           decode_is_within(payload + DECODE_AT_REACH, 0, 30);
}

#endif
