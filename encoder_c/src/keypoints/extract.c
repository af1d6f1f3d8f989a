/* The public calls: argument checks, the layout of the working memory, and the stages in turn. */
#include "../core/container.h"
#include "../encode/encoder.h"
#include "stages.h"
#include "workspace.h"

enum { KEYPOINTS_FRONT_END = 1 /* in a model's frnt section */ };

/* Sets the size of each level, and returns the pyramid's bytes. */
static size_t keypoints_plan_levels(keypoints_workspace *work, size_t width, size_t height) {
    uint32_t offset = 0, scale = UINT32_C(1) << 16;
    for (work->n_levels = 0;; work->n_levels++) {
        width = 2 * width / 3, height = 2 * height / 3, scale += scale / 2;
        if (core_min_size(width, height) < KEYPOINTS_MIN_SIDE)
            return offset;
        keypoints_level *level = &work->levels[work->n_levels];
        level->offset = offset, level->scale = scale;
        level->width = (uint16_t)width, level->height = (uint16_t)height;
        offset += (uint32_t)(width * height);
    }
}

/* Lays out the arrays. HALFHASH_EXTRACT_MEMORY is a bound on their sum. */
static void keypoints_lay_out(keypoints_workspace *work, size_t width, size_t height,
                              core_arena *arena) {
    const size_t line = 2 * width / 3;
    /* The angle's patch reads one row below a level. */
    work->pyramid = (uint8_t *)core_arena_take(arena, keypoints_plan_levels(work, width, height) +
                                                          line + KEYPOINTS_SLACK);
    work->max_candidates = width * height / KEYPOINTS_PIXELS_PER_CANDIDATE;
    work->candidate_room = work->max_candidates + work->max_candidates / 4 + line / 2;
    work->candidates = (keypoints_candidate *)core_arena_take(arena, work->candidate_room *
                                                                         sizeof *work->candidates);
    work->counts = (uint32_t *)core_arena_take(arena, KEYPOINTS_KEYS * sizeof *work->counts);

    /* What the pyramid needs and what comes after it share their memory. */
    core_arena later = {arena->base, arena->used};
    work->order = (uint32_t *)core_arena_take(&later, work->max_candidates * sizeof *work->order);
    work->cells = (uint32_t *)core_arena_take(&later, KEYPOINTS_MAX_CELLS * sizeof *work->cells);
    work->penalties =
        (int16_t *)core_arena_take(&later, KEYPOINTS_MAX_CELLS * sizeof *work->penalties);
    work->batch = (keypoints_batch *)core_arena_take(&later, sizeof *work->batch);

    work->line = (uint8_t *)core_arena_take(arena, width + KEYPOINTS_TAPS + KEYPOINTS_SLACK);
    for (size_t i = 0; i < KEYPOINTS_TAPS; i++)
        work->shrunk[i] = (int16_t *)core_arena_take(arena, 2 * line + KEYPOINTS_SLACK / 2);
    for (size_t i = 0; i < 3; i++) {
        work->exact[i] = (int16_t *)core_arena_take(arena, 2 * line + KEYPOINTS_SLACK);
        work->responses[i] = (int32_t *)core_arena_take(arena, 4 * line + KEYPOINTS_SLACK);
    }
    work->columns = (uint16_t *)core_arena_take(arena, line + KEYPOINTS_SLACK);
    if (later.used > arena->used)
        arena->used = later.used;
}

size_t halfhash_extract_size(size_t width, size_t height) {
    if (CORE_HAS_SMALL_SIZES || width > HALFHASH_MAX_SIDE || height > HALFHASH_MAX_SIDE)
        return 0;
    keypoints_workspace sketch;
    core_arena counter = {NULL, 0};
    keypoints_lay_out(&sketch, width, height, &counter);
    return core_arena_size(&counter);
}

HALFHASH_INTERNAL bool halfhash_keypoints_is_pixel_model(const halfhash_model *model) {
    const uint8_t *file = model->header;
    const uint32_t end = core_sections_end(file);
    core_section section;
    bool is_ours = false;
    for (uint32_t at = ENCODE_HEADER_BYTES;
         at < end && core_next_section(file, &at, end, &section);)
        if (section.tag == CORE_TAG('f', 'r', 'n', 't'))
            is_ours = section.length == 4 && core_read_u32(section.payload) == KEYPOINTS_FRONT_END;
    return is_ours && halfhash_model_features(model) == HALFHASH_ROW_BYTES;
}

static bool keypoints_is_valid(const halfhash_image *image) {
    return image->format >= HALFHASH_FORMAT_GREY && image->format <= HALFHASH_FORMAT_RGB565_BE &&
           image->width <= HALFHASH_MAX_SIDE && image->height <= HALFHASH_MAX_SIDE &&
           (image->pixels || !image->width || !image->height) &&
           keypoints_stride(image) >= image->width * keypoints_formats[image->format].size;
}

static int keypoints_check(const halfhash_encoder *encoder, const halfhash_image *image,
                           const halfhash_image *mask, const halfhash_keypoints *found) {
    if (!image || !keypoints_is_valid(image) || found->capacity > HALFHASH_MAX_KEYPOINTS ||
        (found->capacity && !found->keypoints) || (found->codes && !encoder))
        return HALFHASH_ERROR_ARGUMENT;
    if (mask && (!keypoints_is_valid(mask) || mask->format != HALFHASH_FORMAT_GREY ||
                 mask->width != image->width || mask->height != image->height))
        return HALFHASH_ERROR_ARGUMENT;
    return encoder && !halfhash_keypoints_is_pixel_model(&encoder->model) ? HALFHASH_ERROR_FRONT_END
                                                                          : HALFHASH_OK;
}

/* The last keypoint repeats to the end of the batch. */
static void keypoints_fill_batch(const keypoints_workspace *work, const uint32_t *chosen,
                                 size_t count) {
    keypoints_batch *batch = work->batch;
    for (size_t i = 0; i < KEYPOINTS_BATCH; i++) {
        const keypoints_candidate *at = &work->candidates[chosen[core_min_size(i, count - 1)]];
        const keypoints_level *level = &work->levels[at->level];
        batch->origin[i] = (int32_t)(level->offset + (uint32_t)at->y * level->width + at->x);
        batch->x[i] = (int16_t)at->x, batch->y[i] = (int16_t)at->y;
        batch->dx[i] = at->dx, batch->dy[i] = at->dy;
        batch->width[i] = (int16_t)level->width, batch->height[i] = (int16_t)level->height;
    }
}

/* Each float is a whole number below 2^24 times a power of 2, so none is rounded. */
static void keypoints_report(const keypoints_workspace *work, const keypoints_candidate *at,
                             int32_t angle, halfhash_keypoint *keypoint) {
    const keypoints_level *level = &work->levels[at->level];
    keypoint->x = (float)(int32_t)(keypoints_in_image(level, at->x, at->dx) - 128) * (1.0f / 256);
    keypoint->y = (float)(int32_t)(keypoints_in_image(level, at->y, at->dy) - 128) * (1.0f / 256);
    keypoint->size = (float)(int32_t)(level->scale * 11 >> 8) * (1.0f / 256);
    keypoint->angle = (float)(angle * 360) * (1.0f / KEYPOINTS_TURN);
    keypoint->strength = (float)at->key;
}

static void keypoints_describe_all(const keypoints_workspace *work, const halfhash_encoder *encoder,
                                   halfhash_keypoints *found) {
    keypoints_batch *batch = work->batch;
    /* The table of counts is free by now, and takes as many codes at a time as it can hold. */
    uint8_t *codes = (uint8_t *)work->counts;
    const size_t n_bytes = encoder ? encoder->n_bytes : 1;
    const size_t step =
        core_min_size(KEYPOINTS_BATCH, KEYPOINTS_KEYS * sizeof *work->counts / n_bytes);
    for (size_t first = 0; first < found->count; first += step) {
        const size_t count = core_min_size(step, found->count - first);
        keypoints_fill_batch(work, work->order + first, count);
        work->kernels.describe(work->pyramid, batch, count);
        if (encoder)
            halfhash_encode_u8(encoder, batch->rows[0], count, 0, codes);
        for (size_t i = 0; i < count; i++) {
            const keypoints_candidate *at = &work->candidates[work->order[first + i]];
            const size_t rank = at->cell;
            keypoints_report(work, at, batch->angle[i], &found->keypoints[rank]);
            if (encoder)
                keypoints_copy(found->codes + rank * n_bytes, codes + i * n_bytes, n_bytes);
            if (found->rows)
                keypoints_copy(found->rows + rank * HALFHASH_ROW_BYTES, batch->rows[i],
                               HALFHASH_ROW_BYTES);
        }
    }
}

HALFHASH_INTERNAL int halfhash_keypoints_extract_part(const keypoints_part *part,
                                                      const halfhash_encoder *encoder,
                                                      const halfhash_image *image,
                                                      const halfhash_image *mask,
                                                      halfhash_keypoints *found, void *memory,
                                                      size_t size, uint32_t cpu) {
    const int last_stage = part->last_stage;
    if (!found)
        return HALFHASH_ERROR_ARGUMENT;
    found->count = 0;
    int status = keypoints_check(encoder, image, mask, found);
    if (status == HALFHASH_OK)
        status =
            core_check_memory(memory, size, halfhash_extract_size(image->width, image->height));
    if (status != HALFHASH_OK)
        return status;

    keypoints_workspace work;
    core_arena arena = {core_align(memory), 0};
    keypoints_lay_out(&work, image->width, image->height, &arena);
    keypoints_choose_kernels(&work.kernels, cpu);
    work.image = image, work.mask = mask;
    if (work.n_levels == 0)
        return HALFHASH_OK;
    keypoints_make_pyramid(&work, last_stage >= KEYPOINTS_DETECT ? part->first_level : SIZE_MAX);
    const size_t count =
        last_stage >= KEYPOINTS_SELECT ? keypoints_select(&work, found->capacity) : 0;
    if (last_stage >= KEYPOINTS_DESCRIBE) {
        found->count = count;
        keypoints_describe_all(
            &work, last_stage >= KEYPOINTS_ENCODE && found->codes ? encoder : NULL, found);
    }
    return HALFHASH_OK;
}

int halfhash_extract(const halfhash_encoder *encoder, const halfhash_image *image,
                     const halfhash_image *mask, halfhash_keypoints *found, void *memory,
                     size_t size, uint32_t cpu) {
    static const keypoints_part whole = {KEYPOINTS_ENCODE, 0};
    return halfhash_keypoints_extract_part(&whole, encoder, image, mask, found, memory, size, cpu);
}
