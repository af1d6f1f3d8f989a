#include "glue.h"

#include "../../encoder_c/hosted/halfhash_os.h"
#include "../../encoder_c/src/decode/decoder.h"
#include "../../encoder_c/src/encode/projection.h"
#include "../../encoder_c/src/gallery/gallery.h"
#include "../../encoder_c/src/gallery/stages.h"
#include "../../encoder_c/src/keypoints/stages.h"

uint32_t glue_cpu_features(void) { return halfhash_os_cpu_features(); }

const glue_kernel *glue_kernels(void) {
#define ENTRY(name, needs) {#name, needs},
    static const glue_kernel kernels[] = {{"scalar", 0}, ENCODE_INSTRUCTION_SETS(ENTRY){NULL, 0}};
    return kernels;
}

float glue_magnitude(int type, const void *rows, size_t n_rows, size_t stride, size_t n_features) {
    float largest = 0;
    for (size_t i = 0; i < n_rows; i += n_rows / 8 + 1)
        for (size_t j = 0; j < n_features; j++) {
            const float x =
                encode_value_at((const uint8_t *)rows + i * stride, (encode_type)type, j);
            const float magnitude = x > -x ? x : -x;
            largest = magnitude > largest ? magnitude : largest;
        }
    return largest;
}

int glue_encode(const halfhash_encoder *encoder, int type, const void *rows, size_t n_rows,
                size_t stride, uint8_t *codes) {
    switch (type) {
    case ENCODE_U8:
        return halfhash_encode_u8(encoder, rows, n_rows, stride, codes);
    case ENCODE_I8:
        return halfhash_encode_i8(encoder, rows, n_rows, stride, codes);
    case ENCODE_I16:
        return halfhash_encode_i16(encoder, rows, n_rows, stride, codes);
    default:
        return halfhash_encode_f32_checked(encoder, rows, n_rows, stride, codes, NULL);
    }
}

int glue_encode_singly(const halfhash_encoder *encoder, int type, const void *rows, size_t n_rows,
                       size_t stride, uint8_t *codes, size_t n_bytes) {
    int status = HALFHASH_OK;
    for (size_t i = 0; i < n_rows && status == HALFHASH_OK; i++) {
        const void *row = (const uint8_t *)rows + i * stride;
        uint8_t *code = codes + i * n_bytes;
        status = type == ENCODE_F32 ? halfhash_encode_f32(encoder, row, 1, 0, code)
                                    : glue_encode(encoder, type, row, 1, 0, code);
    }
    return status;
}

size_t glue_index_file_size(const halfhash_index *index) { return index->file_size; }

size_t glue_gallery_file_size(const halfhash_gallery *gallery) {
    return (size_t)(gallery->index->file - gallery->file) + gallery->index->file_size;
}

int glue_gallery_has(const halfhash_gallery *gallery, const char *name, size_t name_size) {
    if (gallery->writable)
        return gallery_holds(gallery, *gallery_bucket_of(gallery, name, name_size));
    size_t number = 0;
    while (number < gallery->count && !gallery_is_named(gallery, number, name, name_size))
        number++;
    return number < gallery->count;
}

size_t glue_gallery_name_bytes(const halfhash_gallery *gallery) { return gallery->name_bytes; }

void glue_gallery_resize_last(halfhash_gallery *gallery, size_t width, size_t height) {
    const size_t last = gallery->lengths[GALLERY_RECORDS] - 1;
    core_write_u32(gallery_field_at(gallery, last, GALLERY_WIDTH), width);
    core_write_u32(gallery_field_at(gallery, last, GALLERY_HEIGHT), height);
}

int glue_find_until(int last_stage, const halfhash_gallery *gallery, const halfhash_image *frame,
                    halfhash_sighting *sightings, size_t capacity, size_t *count, void *memory,
                    size_t size) {
    return halfhash_gallery_find_until(last_stage, gallery, frame, sightings, capacity, count,
                                       memory, size);
}

int glue_extract_until(int last_stage, const halfhash_encoder *encoder, const halfhash_image *image,
                       const halfhash_image *mask, halfhash_keypoints *found, void *memory,
                       size_t size, uint32_t cpu) {
    const keypoints_part part = {last_stage, 0};
    return halfhash_keypoints_extract_part(&part, encoder, image, mask, found, memory, size, cpu);
}

int glue_has_decoder(const halfhash_model *model) { return halfhash_decode_is_present(model); }

size_t glue_decoder_size(const halfhash_model *model, uint32_t cpu) {
    core_arena counter = {NULL, 0};
    halfhash_decode_prepare(model, false, true, cpu, &counter);
    return core_arena_size(&counter);
}

const void *glue_decoder_init(void *memory, const halfhash_model *model, uint32_t cpu) {
    core_arena pieces = {core_align(memory), 0};
    return halfhash_decode_prepare(model, false, true, cpu, &pieces);
}

size_t glue_decoder_work_size(const halfhash_model *model) {
    return halfhash_decode_work_size(model) + CORE_ALIGNMENT - 1;
}

void glue_refine(const void *decoder, const halfhash_model *model, void *work, int type,
                 const void *rows, size_t n_rows, size_t stride, uint8_t *codes) {
    uint8_t norms[DECODE_NORM_BYTES];
    for (size_t i = 0; i < n_rows; i++)
        halfhash_decode_refine(decoder, (const uint8_t *)rows + i * stride, (encode_type)type,
                               codes + i * halfhash_model_bytes(model), norms, core_align(work));
}
