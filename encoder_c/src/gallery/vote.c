/* Chooses the pictures to verify. Each feature of the frame votes for its nearest keypoints in the
 * index, and a picture scores by the most votes that agree on where it lies. */
#include "frame.h"

enum {
    /* Cells of the index to search for each feature. That misses neighbours, but a picture needs
     * only a few votes to be verified. */
    GALLERY_CELLS = 2,
    GALLERY_FAR_VOTE = 36,  /* A neighbour that differs in more bits gets no vote. */
    GALLERY_MAX_LEAD = 12,  /* in bits: a longer lead adds no more weight */
    GALLERY_VOTE_ANGLE = 18 /* 25 degrees */
};

static void gallery_set_search(halfhash_search *search, const halfhash_index *index) {
    const float rows_per_cell =
        (float)(uint32_t)(index->count + 1) / (float)(uint32_t)index->shape.n_cells;
    search->k = GALLERY_NEIGHBOURS + 1;
    /* The index rounds the number of cells up. */
    search->effort = ((float)GALLERY_CELLS - 0.5f) * rows_per_cell /
                     (float)index_usual_rows(index, GALLERY_NEIGHBOURS + 1);
    search->allowed = NULL;
    search->n_allowed = 0;
}

/* A vote counts by its lead over the first neighbour that gets none. It counts even with no lead,
 * so that look-alikes do not cancel each other. */
static size_t gallery_cast_votes(gallery_frame *frame, uint16_t feature, const int64_t *ids,
                                 const float *distances, size_t n_votes) {
    const float beaten =
        gallery_min(distances[GALLERY_NEIGHBOURS] * frame->distance_scale, GALLERY_FAR_VOTE);
    for (size_t rank = 0; rank < GALLERY_NEIGHBOURS; rank++) {
        const uint64_t picture = (uint64_t)ids[rank] >> GALLERY_PLACE_BITS;
        const float lead = beaten - distances[rank] * frame->distance_scale;
        if (picture >= frame->gallery->lengths[GALLERY_RECORDS] || lead < 0)
            continue;
        gallery_vote *vote = &frame->votes[n_votes];
        vote->place = gallery_place_of(ids[rank]);
        vote->feature = feature;
        vote->weight = 1 + gallery_min(lead, GALLERY_MAX_LEAD);
        vote->next = frame->heads[picture];
        frame->heads[picture] = (uint16_t)n_votes++;
    }
    return n_votes;
}

static void gallery_collect_votes(gallery_frame *frame) {
    const halfhash_gallery *gallery = frame->gallery;
    halfhash_search search;
    gallery_set_search(&search, gallery->index);
    for (size_t picture = 0; picture < gallery->lengths[GALLERY_RECORDS]; picture++)
        frame->heads[picture] = GALLERY_NO_VOTE;
    const size_t count = core_min_size(frame->found.count, GALLERY_FRAME_KEYPOINTS);
    for (size_t first = 0, n_votes = 0; first < count; first += GALLERY_QUERY_BLOCK) {
        const halfhash_rows queries = {frame->found.codes + first * gallery_code_bytes(frame),
                                       core_min_size(GALLERY_QUERY_BLOCK, count - first), 0,
                                       HALFHASH_TYPE_CODE};
        halfhash_index_search(gallery->index, &queries, &search, frame->ids, frame->distances,
                              frame->searching, frame->searching_size);
        for (size_t at = 0; at < queries.count; at++)
            n_votes =
                gallery_cast_votes(frame, frame->links[first + at], frame->ids + at * search.k,
                                   frame->distances + at * search.k, n_votes);
    }
}

/* Lists one picture's votes as pairs and changes. A picture with too many skips its lightest. */
static size_t gallery_list_votes(gallery_frame *frame, size_t picture) {
    const gallery_vote *votes = frame->votes;
    gallery_extent extent;
    gallery_picture_extent(frame->gallery, picture, &extent);
    size_t count = 0, left = 0;
    float total = 0;
    for (uint16_t at = frame->heads[picture]; at != GALLERY_NO_VOTE; at = votes[at].next)
        total += votes[at].weight, left++;
    const float least = left > GALLERY_MAX_VOTES ? total / (float)(uint32_t)left : 0;
    for (uint16_t at = frame->heads[picture]; left && count < GALLERY_MAX_VOTES;
         at = votes[at].next, left--) {
        if (votes[at].weight < least && count + left > GALLERY_MAX_VOTES)
            continue;
        const gallery_feature *seen = &frame->features[votes[at].feature];
        gallery_feature own;
        gallery_read_place(votes[at].place, &extent, &own);
        geometry_pair *pair = &frame->pairs[count];
        pair->from.x = own.at.x, pair->from.y = own.at.y;
        pair->to.x = seen->at.x, pair->to.y = seen->at.y;
        gallery_change *change = &frame->changes[count++];
        const float scale = gallery_level_scales[seen->level] * frame->extent.pixel /
                            (gallery_level_scales[own.level] * extent.pixel);
        change->angle = (uint8_t)(seen->angle - own.angle);
        change->level = (uint8_t)(seen->level - own.level);
        change->cos = scale * gallery_cos(change->angle),
        change->sin = scale * gallery_sin(change->angle);
        change->weight = votes[at].weight;
        change->support = change->weight / 2;
    }
    return count;
}

/* How well two votes agree, from 0 to 1. The step between them may be a third out. */
static inline float gallery_agreement(const gallery_frame *frame, size_t first, size_t second) {
    const gallery_change *a = &frame->changes[first], *b = &frame->changes[second];
    if (!gallery_angles_agree(a->angle, b->angle, GALLERY_VOTE_ANGLE) ||
        (uint8_t)(a->level - b->level + 1) > 2)
        return 0;
    const geometry_pair *start = &frame->pairs[first], *end = &frame->pairs[second];
    const float c = (a->cos + b->cos) / 2, s = (a->sin + b->sin) / 2;
    const float x = end->from.x - start->from.x, y = end->from.y - start->from.y;
    const halfhash_point expected = {start->to.x + c * x - s * y, start->to.y + s * x + c * y};
    const float length = geometry_squared_distance(&expected, &start->to);
    const float allowed = 0.12f * length, error = geometry_squared_distance(&expected, &end->to);
    /* Keypoints at one place are one piece of evidence. */
    return error < allowed ? (1 - error / allowed) * gallery_min(200 * length, 1) : 0;
}

/* The listed vote with the most support from the others. There must be one. */
static size_t gallery_best_vote(const gallery_frame *frame, size_t count) {
    gallery_change *changes = frame->changes;
    size_t best = 0;
    for (size_t a = 0; a < count; a++) {
        for (size_t b = a + 1; b < count; b++) {
            const float agreement = gallery_agreement(frame, a, b);
            if (agreement > 0) {
                changes[a].support += agreement * changes[b].weight;
                changes[b].support += agreement * changes[a].weight;
            }
        }
        best = changes[a].support > changes[best].support ? a : best;
    }
    return best;
}

/* A first homography: the best vote's similarity, fitted to the votes that agree with it. */
static void gallery_fit_votes(gallery_frame *frame, gallery_candidate *candidate) {
    const size_t count = gallery_list_votes(frame, candidate->picture),
                 best = gallery_best_vote(frame, count);
    const geometry_pair *seed = &frame->pairs[best];
    const float c = frame->changes[best].cos, s = frame->changes[best].sin;
    float *h = candidate->homography;
    h[0] = h[4] = c, h[1] = -s, h[3] = s, h[6] = h[7] = 0, h[8] = 1;
    h[2] = seed->to.x - c * seed->from.x + s * seed->from.y;
    h[5] = seed->to.y - s * seed->from.x - c * seed->from.y;
    candidate->centre.x = seed->from.x, candidate->centre.y = seed->from.y;
    for (size_t at = 0; at < count; at++)
        frame->changes[at].weight *= at == best ? 1 : gallery_agreement(frame, best, at);
    for (float variance = 0.01f; variance > 0.0005f; variance /= 4) {
        for (size_t at = 0; at < count; at++) {
            geometry_pair *pair = &frame->pairs[at];
            halfhash_point to;
            geometry_map(h, pair->from.x, pair->from.y, &to);
            pair->weight = 0.3f * frame->changes[at].weight /
                           (variance + geometry_squared_distance(&to, &pair->to));
        }
        halfhash_geometry_refine(h, frame->pairs, count, 1);
    }
}

/* Puts a copy of `candidate` among the first `count`, which stay sorted best first. */
static void gallery_insert(gallery_candidate *sorted, size_t count,
                           const gallery_candidate *candidate) {
    for (; count && sorted[count - 1].score < candidate->score; count--)
        core_copy_bytes(&sorted[count], &sorted[count - 1], sizeof *sorted);
    core_copy_bytes(&sorted[count], candidate, sizeof *sorted);
}

static void gallery_choose_candidates(gallery_frame *frame) {
    const size_t most = HALFHASH_MAX_SIGHTINGS;
    for (size_t picture = 0; picture < frame->gallery->lengths[GALLERY_RECORDS]; picture++) {
        const float least = frame->n_candidates == most ? frame->candidates[most - 1].score : 0;
        float total = 0;
        for (uint16_t at = frame->heads[picture]; at != GALLERY_NO_VOTE; at = frame->votes[at].next)
            total += frame->votes[at].weight;
        if (total <= least || !gallery_holds(frame->gallery, picture))
            continue;
        gallery_candidate candidate;
        candidate.picture = picture;
        candidate.score =
            frame->changes[gallery_best_vote(frame, gallery_list_votes(frame, picture))].support;
        if (candidate.score > least) {
            frame->n_candidates += frame->n_candidates < most;
            gallery_insert(frame->candidates, frame->n_candidates - 1, &candidate);
        }
    }
}
