/* The model reader. docs/reference/formats.md describes what it checks. */
#include "../core/container.h"
#include "encoder.h"

enum { ENCODE_MAX_BITS = 4096 };
enum { ENCODE_AT_FEATURES = 12, ENCODE_AT_BITS = 14, ENCODE_AT_FINGERPRINT = 16 };

static int encode_check_envelope(const uint8_t *blob, size_t size) {
    static const core_format format = {
        {0x89, 'H', 'H', 'M'}, 1, ENCODE_HEADER_BYTES, UINT32_C(256) << 20};
    const int status = core_check_header(&format, blob, size);
    if (status != HALFHASH_OK)
        return status;
    if (!core_crc_matches(blob))
        return HALFHASH_ERROR_CHECKSUM;
    const size_t n_bits = core_read_u16(blob + ENCODE_AT_BITS);
    if (!core_read_u32(blob + CORE_AT_VERSION) || !core_read_u16(blob + ENCODE_AT_FEATURES) ||
        !n_bits || n_bits > ENCODE_MAX_BITS)
        return HALFHASH_ERROR_CORRUPT;
    return HALFHASH_OK;
}

static int encode_check_half(const uint8_t *payload, uint32_t length, size_t n_features) {
    if (core_read_u16(payload + 2) != 0)
        return HALFHASH_ERROR_UNSUPPORTED;
    if (length != 4 + 4 * (uint32_t)core_read_u16(payload))
        return HALFHASH_ERROR_CORRUPT;
    for (uint32_t at = 4; at < length; at += 2)
        if (core_read_u16(payload + at) >= n_features)
            return HALFHASH_ERROR_CORRUPT;
    return HALFHASH_OK;
}

#ifndef HALFHASH_HALF_ONLY
static int encode_check_projection(int kind, const uint8_t *payload, uint32_t length, uint64_t d) {
    const uint64_t n = core_read_u16(payload), m = core_read_u16(payload + 2);
    if (kind == ENCODE_KIND_LINEAR && m > 1)
        return HALFHASH_ERROR_UNSUPPORTED;
    const uint64_t needed = kind == ENCODE_KIND_LINEAR ? 4 + 4 * n + (m ? 1 : 4) * n * d
                            : kind == ENCODE_KIND_SINE ? 4 + 4 * n * m * (1 + d)
                                                       : 8 + 4 * (n + n * m + m * d);
    if (length != needed || (kind != ENCODE_KIND_LINEAR && m == 0))
        return HALFHASH_ERROR_CORRUPT;
    /* gamma must be above 0 and below 2^127, so that its product with log2(e) is finite. */
    if (kind == ENCODE_KIND_RBF &&
        (core_read_u32(payload + 4) == 0 || core_read_u32(payload + 4) >= 0x7F000000))
        return HALFHASH_ERROR_CORRUPT;
    return HALFHASH_OK;
}
#endif

static int encode_read_kind(halfhash_model *model, int kind, const uint8_t *payload,
                            uint32_t length) {
    if (model->kinds[kind] || length < 4 || core_read_u16(payload) == 0)
        return HALFHASH_ERROR_CORRUPT;
    model->kinds[kind] = payload;
#ifndef HALFHASH_HALF_ONLY
    if (kind != ENCODE_KIND_HALF)
        return encode_check_projection(kind, payload, length, halfhash_model_features(model));
#endif
    return encode_check_half(payload, length, halfhash_model_features(model));
}

static int encode_read_section(halfhash_model *model, uint32_t tag, const uint8_t *payload,
                               uint32_t length) {
    switch (tag) {
    case CORE_TAG('H', 'A', 'L', 'F'):
        return encode_read_kind(model, ENCODE_KIND_HALF, payload, length);
#ifndef HALFHASH_HALF_ONLY
    case CORE_TAG('L', 'I', 'N', 'E'):
        return encode_read_kind(model, ENCODE_KIND_LINEAR, payload, length);
    case CORE_TAG('S', 'I', 'N', 'E'):
        return encode_read_kind(model, ENCODE_KIND_SINE, payload, length);
    case CORE_TAG('K', 'E', 'R', 'N'):
        return encode_read_kind(model, ENCODE_KIND_RBF, payload, length);
#endif
    case CORE_TAG('O', 'R', 'D', 'R'):
        if (model->order || length != halfhash_model_bits(model))
            return HALFHASH_ERROR_CORRUPT;
        model->order = payload;
        return HALFHASH_OK;
    default:
        return core_unknown_section(tag);
    }
}

static int encode_read_sections(halfhash_model *model) {
    const uint32_t end = core_sections_end(model->header);
    for (uint32_t at = ENCODE_HEADER_BYTES; at < end;) {
        core_section section;
        if (!core_next_section(model->header, &at, end, &section))
            return HALFHASH_ERROR_CORRUPT;
        const int status = encode_read_section(model, section.tag, section.payload, section.length);
        if (status != HALFHASH_OK)
            return status;
    }
    return HALFHASH_OK;
}

/* Each kind's section must hold exactly the bits that the code takes from it. */
static int encode_check_order(const halfhash_model *model) {
    const size_t n_bits = halfhash_model_bits(model);
    size_t total = 0;
    for (int kind = 0; kind < ENCODE_KIND_COUNT; kind++) {
        const size_t held = model->kinds[kind] ? core_read_u16(model->kinds[kind]) : 0;
        size_t taken = !model->order && held ? n_bits : 0;
        for (size_t bit = 0; model->order && bit < n_bits; bit++)
            taken += model->order[bit] == kind;
        if (taken != held)
            return HALFHASH_ERROR_CORRUPT;
        total += held;
    }
    return total == n_bits ? HALFHASH_OK : HALFHASH_ERROR_CORRUPT;
}

int halfhash_model_open(halfhash_model *model, const void *blob, size_t size) {
    if (!model)
        return HALFHASH_ERROR_ARGUMENT;
    model->header = (const uint8_t *)blob;
    model->order = NULL;
    for (int kind = 0; kind < ENCODE_KIND_COUNT; kind++)
        model->kinds[kind] = NULL;

    int status = blob ? encode_check_envelope(model->header, size) : HALFHASH_ERROR_ARGUMENT;
    if (status == HALFHASH_OK)
        status = encode_read_sections(model);
    if (status == HALFHASH_OK)
        status = encode_check_order(model);
    if (status != HALFHASH_OK)
        model->header = NULL; /* Later calls refuse it, even if this status is ignored. */
    return status;
}

size_t halfhash_model_features(const halfhash_model *model) {
    return model && model->header ? core_read_u16(model->header + ENCODE_AT_FEATURES) : 0;
}

size_t halfhash_model_bits(const halfhash_model *model) {
    return model && model->header ? core_read_u16(model->header + ENCODE_AT_BITS) : 0;
}

size_t halfhash_model_bytes(const halfhash_model *model) {
    return (halfhash_model_bits(model) + 7) / 8;
}

uint64_t halfhash_model_fingerprint(const halfhash_model *model) {
    if (!model || !model->header)
        return 0;
    const uint8_t *field = model->header + ENCODE_AT_FINGERPRINT;
    return (uint64_t)core_read_u32(field + 4) << 32 | core_read_u32(field);
}
