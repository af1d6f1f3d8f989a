/* A model inside an index or a gallery: a copy in its memory, and a section of its file's head. */
#ifndef HALFHASH_ENCODE_EMBEDDED_H
#define HALFHASH_ENCODE_EMBEDDED_H

#include "../core/arena.h"
#include "../core/container.h"

#define ENCODE_MODEL_TAG CORE_TAG('M', 'O', 'D', 'L')

/* It is 0 for no model. */
static inline size_t encode_blob_size(const halfhash_model *model) {
    return model && model->header ? (size_t)core_read_u32(model->header + CORE_AT_SIZE) : 0;
}

/* If the arena only measures, `copy` shares the model's blob. */
static inline void encode_take_model(halfhash_model *copy, const halfhash_model *model,
                                     core_arena *memory) {
    const size_t size = encode_blob_size(model);
    uint8_t *blob = (uint8_t *)core_arena_take(memory, size);
    if (size && blob) {
        core_copy_bytes(blob, model->header, size);
        halfhash_model_open(copy, blob, size);
    } else if (size) {
        core_copy_bytes(copy, model, sizeof *copy);
    }
}

static inline const halfhash_encoder *encode_take_encoder(const halfhash_model *model, uint32_t cpu,
                                                          core_arena *memory) {
    const halfhash_encoder *encoder = NULL;
    const size_t size = halfhash_encoder_size(model, cpu);
    halfhash_encoder_init(&encoder, core_arena_take(memory, size), size, model, cpu);
    return encoder;
}

/* Checks a head, and opens its model if it has one. `model` must start with no header. */
static inline int encode_read_head(const core_format *format, const uint8_t *file, size_t size,
                                   halfhash_model *model) {
    int status = file ? core_check_header(format, file, size) : HALFHASH_ERROR_ARGUMENT;
    if (status != HALFHASH_OK)
        return status;
    if (CORE_HAS_SMALL_SIZES)
        return HALFHASH_ERROR_UNSUPPORTED;
    if (!core_crc_matches(file))
        return HALFHASH_ERROR_CHECKSUM;
    if (!core_read_u32(file + CORE_AT_VERSION))
        return HALFHASH_ERROR_CORRUPT;
    const uint32_t end = core_sections_end(file);
    for (uint32_t at = format->header_bytes; at < end && status == HALFHASH_OK;) {
        core_section section;
        if (!core_next_section(file, &at, end, &section))
            return HALFHASH_ERROR_CORRUPT;
        if (section.tag != ENCODE_MODEL_TAG)
            status = core_unknown_section(section.tag);
        else if (model->header)
            status = HALFHASH_ERROR_CORRUPT;
        else
            status = halfhash_model_open(model, section.payload, (size_t)section.length);
    }
    return status;
}

static inline size_t encode_head_size(const core_format *format, const halfhash_model *model) {
    const size_t size = encode_blob_size(model);
    return (size_t)format->header_bytes + (size ? core_section_size(size) : 0) + CORE_CRC_BYTES;
}

/* Finishes a head, once the format's own fields are there. */
static inline void encode_write_head(const core_format *format, uint8_t *file,
                                     const halfhash_model *model) {
    const size_t size = encode_blob_size(model);
    if (size)
        core_copy_bytes(core_begin_section(file + format->header_bytes, ENCODE_MODEL_TAG, size),
                        model->header, size);
    core_seal(format, file, encode_head_size(format, model));
}

#endif
