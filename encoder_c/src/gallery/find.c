/* From a frame to its sightings: the working memory, and the stages in turn. */
#include "frame.h"

/* After this many candidates have failed, only those with strong votes are worth verifying. */
enum { GALLERY_WEAK_TRIES = 4, GALLERY_STRONG_VOTE = 20 };

#define GALLERY_TAKE(memory, type, count) (type *)core_arena_take(memory, (count) * sizeof(type))

static void gallery_lay_out_frame(gallery_frame *frame, const halfhash_gallery *gallery,
                                  size_t width, size_t height, core_arena *memory) {
    const size_t n_found = core_max_size(GALLERY_FRAME_KEYPOINTS, gallery->n_keypoints);
    const size_t n_pairs = core_max_size(GALLERY_MAX_VOTES, gallery->n_keypoints);
    frame->gallery = gallery;
    frame->found.keypoints = GALLERY_TAKE(memory, halfhash_keypoint, n_found);
    frame->found.codes = GALLERY_TAKE(memory, uint8_t, n_found * gallery->index->shape.n_bytes);
    frame->found.rows = NULL;

    core_arena later = {memory->base, memory->used};
    frame->extracting_size = halfhash_extract_size(width, height);
    frame->extracting = core_arena_take(memory, frame->extracting_size);

    halfhash_search search;
    gallery_set_search(&search, gallery->index);
    frame->searching_size = halfhash_index_search_size(gallery->index, &search);
    frame->searching = core_arena_take(&later, frame->searching_size);
    frame->features = GALLERY_TAKE(&later, gallery_feature, n_found);
    frame->links = GALLERY_TAKE(&later, uint16_t, n_found);
    frame->claimed = GALLERY_TAKE(&later, uint8_t, n_found);
    frame->cell_starts = GALLERY_TAKE(&later, uint16_t, GALLERY_GRID *GALLERY_GRID + 1);
    frame->candidates = GALLERY_TAKE(&later, gallery_candidate, HALFHASH_MAX_SIGHTINGS);
    frame->ids = GALLERY_TAKE(&later, int64_t, GALLERY_QUERY_BLOCK *search.k);
    frame->distances = GALLERY_TAKE(&later, float, GALLERY_QUERY_BLOCK *search.k);
    frame->votes = GALLERY_TAKE(&later, gallery_vote, GALLERY_FRAME_KEYPOINTS * GALLERY_NEIGHBOURS);
    frame->heads = GALLERY_TAKE(&later, uint16_t, gallery->lengths[GALLERY_RECORDS]);
    frame->changes = GALLERY_TAKE(&later, gallery_change, GALLERY_MAX_VOTES);
    frame->keypoints = GALLERY_TAKE(&later, gallery_feature, gallery->n_keypoints);
    frame->rows = GALLERY_TAKE(&later, uint32_t, gallery->n_keypoints);
    frame->codes = GALLERY_TAKE(&later, uint8_t, gallery->n_keypoints *gallery_code_bytes(frame));
    frame->matches = GALLERY_TAKE(&later, gallery_match, gallery->n_keypoints);
    frame->pairs = GALLERY_TAKE(&later, geometry_pair, n_pairs);
    frame->query = GALLERY_TAKE(&later, uint8_t, index_query_size(gallery_code_bytes(frame)));
    frame->keys = GALLERY_TAKE(&later, uint32_t, n_found + INDEX_SPARE_KEYS);
    memory->used = core_max_size(memory->used, later.used);
}

size_t halfhash_gallery_work_size(const halfhash_gallery *gallery, size_t width, size_t height) {
    if (!gallery || !halfhash_extract_size(width, height))
        return 0;
    gallery_frame unused;
    core_arena counter = {NULL, 0};
    gallery_lay_out_frame(&unused, gallery, width, height, &counter);
    return core_arena_size(&counter);
}

static int gallery_begin_frame(gallery_frame *frame, const halfhash_gallery *gallery,
                               const halfhash_image *image, void *memory, size_t size) {
    const int status =
        image ? core_check_memory(memory, size,
                                  halfhash_gallery_work_size(gallery, image->width, image->height))
              : HALFHASH_ERROR_ARGUMENT;
    if (status == HALFHASH_OK) {
        core_arena pieces = {core_align(memory), 0};
        gallery_lay_out_frame(frame, gallery, image->width, image->height, &pieces);
    }
    return status;
}

/* Leaves the candidates that pass, best first. */
static void gallery_recognise(gallery_frame *frame, const halfhash_image *image, int last_stage) {
    frame->n_candidates = 0;
    if (last_stage < GALLERY_SEARCH)
        return;
    gallery_sort_features(frame, image);
    gallery_collect_votes(frame);
    if (last_stage >= GALLERY_VOTE)
        gallery_choose_candidates(frame);
    const size_t count = last_stage >= GALLERY_VERIFY ? frame->n_candidates : 0;
    frame->n_candidates = 0;
    core_fill_bytes(frame->claimed, 0, frame->found.count);
    for (size_t at = 0, n_failed = 0; at < count; at++) {
        gallery_candidate candidate;
        core_copy_bytes(&candidate, &frame->candidates[at], sizeof candidate);
        if (n_failed >= GALLERY_WEAK_TRIES && candidate.score < (float)GALLERY_STRONG_VOTE)
            break;
        if (gallery_verify(frame, &candidate))
            gallery_insert(frame->candidates, frame->n_candidates++, &candidate);
        else
            n_failed++;
    }
}

/* From scaled points to pixels, on both sides. */
static void gallery_report(const gallery_frame *frame, const halfhash_image *image,
                           const gallery_candidate *candidate, halfhash_sighting *sighting) {
    gallery_describe(frame->gallery, candidate->picture, &sighting->picture);
    sighting->inliers = candidate->inliers;
    const float width = (float)sighting->picture.width, height = (float)sighting->picture.height;
    const float shrink = 2 / gallery_max(width, height);
    const float grow = (float)(uint32_t)core_max_size(image->width, image->height) / 2;
    const float centre[2] = {((float)(uint32_t)image->width - 1) / 2,
                             ((float)(uint32_t)image->height - 1) / 2};
    const float *scaled = candidate->homography;
    float *h = sighting->homography;
    for (size_t row = 3; row--;) {
        float *to = h + 3 * row;
        for (size_t i = 0; i < 3; i++)
            to[i] =
                row == 2 ? scaled[6 + i] : grow * scaled[3 * row + i] + centre[row] * scaled[6 + i];
        to[0] *= shrink, to[1] *= shrink;
        to[2] -= (to[0] * (width - 1) + to[1] * (height - 1)) / 2;
    }
    for (size_t i = 0; i < 9; i++)
        h[i] /= h[8];
    for (size_t corner = 0; corner < 4; corner++)
        geometry_map(h, (corner == 1 || corner == 2 ? width : 0) - 0.5f,
                     (corner >= 2 ? height : 0) - 0.5f, &sighting->corners[corner]);
}

HALFHASH_INTERNAL int halfhash_gallery_find_until(int last_stage, const halfhash_gallery *gallery,
                                                  const halfhash_image *image,
                                                  halfhash_sighting *sightings, size_t capacity,
                                                  size_t *count, void *memory, size_t size) {
    if (!count)
        return HALFHASH_ERROR_ARGUMENT;
    *count = 0;
    gallery_frame frame;
    int status = capacity && !sightings ? HALFHASH_ERROR_ARGUMENT
                                        : gallery_begin_frame(&frame, gallery, image, memory, size);
    if (status != HALFHASH_OK || (status = gallery_extract(&frame, image, GALLERY_FRAME_SIDE,
                                                           GALLERY_FRAME_KEYPOINTS)) != HALFHASH_OK)
        return status;
    gallery_recognise(&frame, image, last_stage);
    *count = core_min_size(frame.n_candidates, capacity);
    for (size_t at = 0; at < *count; at++)
        gallery_report(&frame, image, &frame.candidates[at], &sightings[at]);
    return HALFHASH_OK;
}

int halfhash_gallery_find(const halfhash_gallery *gallery, const halfhash_image *frame,
                          halfhash_sighting *sightings, size_t capacity, size_t *count,
                          void *memory, size_t size) {
    return halfhash_gallery_find_until(GALLERY_VERIFY, gallery, frame, sightings, capacity, count,
                                       memory, size);
}
