/* A model's calls: encoding, extraction and exhaustive search. */
#include "object.h"

static int objects_read_rows(halfhash_object *object, int type, const void *values, size_t size,
                             halfhash_rows *rows) {
    const bool are_codes = type == HALFHASH_TYPE_CODE;
    const size_t length = are_codes ? object->n_bytes : halfhash_object_features(object);
    const size_t n_values = size >> (type == HALFHASH_TYPE_F32 ? 2 : type == HALFHASH_TYPE_I16);
    core_fill_bytes(rows, 0, sizeof *rows);
    if (!length)
        return objects_refuse(object, "This index has no model, so it takes only codes.", 0, 0);
    rows->values = values, rows->count = n_values / length, rows->type = type;
    if (n_values % length)
        return objects_refuse(object,
                              are_codes ? "# bytes are not a whole number of codes of # bytes."
                                        : "# values are not a whole number of rows of # features.",
                              (ptrdiff_t)n_values, (ptrdiff_t)length);
    return HALFHASH_DONE;
}

static int objects_check_k(halfhash_object *object, int32_t k) {
    return k < 1 ? objects_refuse(object, "k must be 1 or more, not #.", k, 0) : HALFHASH_DONE;
}

int halfhash_object_encode(halfhash_object *model, int type, const void *values, size_t size) {
    halfhash_rows rows;
    OBJECTS_TRY(objects_read_rows(model, type, values, size, &rows));
    OBJECTS_TRY(objects_reserve(model, 0, rows.count, model->n_bytes));
    const halfhash_encoder *encoder = model->encoder;
    uint8_t *codes = (uint8_t *)model->buffers[0].bytes;
    const size_t n = rows.count;
    size_t bad_row = 0;
    const int status =
        type == HALFHASH_TYPE_U8 ? halfhash_encode_u8(encoder, (const uint8_t *)values, n, 0, codes)
        : type == HALFHASH_TYPE_I8
            ? halfhash_encode_i8(encoder, (const int8_t *)values, n, 0, codes)
        : type == HALFHASH_TYPE_I16
            ? halfhash_encode_i16(encoder, (const int16_t *)values, n, 0, codes)
            : halfhash_encode_f32_checked(encoder, (const float *)values, n, 0, codes, &bad_row);
    if (status == HALFHASH_ERROR_NOT_FINITE)
        return objects_refuse(model, "Row # holds NaN or infinity.", (ptrdiff_t)bad_row, 0);
    return objects_outcome(model, status);
}

int halfhash_object_extract(halfhash_object *model, int32_t limit) {
    halfhash_image image;
    OBJECTS_TRY(objects_take_image(model, &image));
    if (limit < 1 || limit > HALFHASH_MAX_KEYPOINTS)
        return objects_refuse(model, "An image gives 1 to # keypoints, not #.",
                              HALFHASH_MAX_KEYPOINTS, limit);
    objects_buffer *buffers = model->buffers;
    const size_t size = halfhash_extract_size(image.width, image.height);
    OBJECTS_TRY(objects_reserve(model, 0, (size_t)limit, sizeof(halfhash_keypoint)));
    OBJECTS_TRY(objects_reserve(model, 1, (size_t)limit, model->n_bytes));
    OBJECTS_TRY(objects_reserve(model, OBJECTS_WORK, size, 1));
    halfhash_keypoints found = {(size_t)limit, (halfhash_keypoint *)buffers[0].bytes,
                                (uint8_t *)buffers[1].bytes, NULL, 0};
    const int status = halfhash_extract(model->encoder, &image, NULL, &found,
                                        buffers[OBJECTS_WORK].bytes, size, model->cpu);
    buffers[0].size = found.count * sizeof(halfhash_keypoint);
    buffers[1].size = found.count * model->n_bytes;
    return objects_outcome(model, status);
}

int halfhash_object_knn(halfhash_object *model, const void *queries, size_t queries_size,
                        const void *database, size_t database_size, int32_t k) {
    halfhash_rows a, b;
    OBJECTS_TRY(objects_read_rows(model, HALFHASH_TYPE_CODE, queries, queries_size, &a));
    OBJECTS_TRY(objects_read_rows(model, HALFHASH_TYPE_CODE, database, database_size, &b));
    OBJECTS_TRY(objects_check_k(model, k));
    const size_t most = core_min_size((size_t)k, b.count);
    OBJECTS_TRY(objects_reserve(model, 0, (uint64_t)a.count * most, sizeof(halfhash_hit)));
    if (!most)
        return HALFHASH_DONE;
    return objects_outcome(model,
                           halfhash_knn((const uint8_t *)queries, a.count,
                                        (const uint8_t *)database, b.count, model->n_bytes, most,
                                        (halfhash_hit *)model->buffers[0].bytes, model->cpu));
}

int halfhash_object_match(halfhash_object *model, const void *queries, size_t queries_size,
                          const void *database, size_t database_size, double ratio, int mutual,
                          int32_t max_distance) {
    halfhash_rows a, b;
    OBJECTS_TRY(objects_read_rows(model, HALFHASH_TYPE_CODE, queries, queries_size, &a));
    OBJECTS_TRY(objects_read_rows(model, HALFHASH_TYPE_CODE, database, database_size, &b));
    if (!(ratio == 0 || (ratio >= 0.001 && ratio <= 1)))
        return objects_refuse(model, "The ratio must be from 0.001 to 1.", 0, 0);
    if (max_distance < 0)
        return objects_refuse(model, "A distance must be 0 or more, not #.", max_distance, 0);
    OBJECTS_TRY(objects_reserve(model, 0, a.count, sizeof(halfhash_hit)));
    const double scaled = 1000 * ratio;
    uint32_t per_mille = (uint32_t)(scaled + 0.5);
    if (per_mille - scaled == 0.5) /* Halves round to even, as in Python. */
        per_mille &= ~UINT32_C(1);
    const halfhash_rules rules = {per_mille, (uint32_t)max_distance, mutual};
    size_t count = 0;
    const int status = halfhash_match((const uint8_t *)queries, a.count, (const uint8_t *)database,
                                      b.count, model->n_bytes, &rules,
                                      (halfhash_hit *)model->buffers[0].bytes, &count, model->cpu);
    model->buffers[0].size = count * sizeof(halfhash_hit);
    return objects_outcome(model, status);
}
