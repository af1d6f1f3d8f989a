/* Chooses the pictures to verify. Each feature of the frame votes for its nearest keypoints in the
 * index, and a picture scores by the most votes that agree on where it lies. */
#include "frame.h"

/* Distances count as if codes had 128 bits. */
static float gallery_distance_scale(const halfhash_gallery *gallery) {
    return 128 / (float)(uint32_t)halfhash_model_bits(&gallery->model);
}

static void gallery_set_search(halfhash_search *search) {
    search->k = 5 + 1;
    search->effort = 0.025f;
    search->allowed = NULL;
    search->n_allowed = 0;
}

/* A vote counts by its lead over the first neighbour that gets none. A very near code also counts
 * by itself, so that look-alikes do not cancel each other. */
static size_t gallery_cast_votes(gallery_frame *frame, size_t keypoint, const int64_t *ids,
                                 const float *distances, size_t n_votes) {
    const float scale = gallery_distance_scale(frame->gallery);
    const float common = gallery_min(distances[5] * scale, 36);
    const uint16_t feature = frame->match_of[keypoint];
    frame->commonness[feature] = (uint8_t)common;
    for (size_t rank = 0; rank < 5; rank++) {
        const uint64_t picture = (uint64_t)ids[rank] >> GALLERY_PLACE_BITS;
        const float distance = distances[rank] * scale;
        if (picture >= frame->gallery->lengths[GALLERY_RECORDS] || distance > common)
            continue;
        gallery_vote *vote = &frame->votes[n_votes];
        vote->place = gallery_place_of(ids[rank]);
        vote->feature = feature;
        vote->weight = 2 + gallery_min(common - distance, 12) + 0 * gallery_max(16 - distance, 0);
        vote->next = frame->heads[picture];
        frame->heads[picture] = (uint16_t)n_votes++;
    }
    return n_votes;
}

static void gallery_collect_votes(gallery_frame *frame) {
    const halfhash_gallery *gallery = frame->gallery;
    halfhash_search search;
    gallery_set_search(&search);
    for (size_t picture = 0; picture < gallery->lengths[GALLERY_RECORDS]; picture++)
        frame->heads[picture] = GALLERY_NONE;
    const size_t n_bytes = gallery->index->shape.n_bytes,
                 count = core_min_size(frame->found.count, 1000);
    core_fill_bytes(frame->commonness, 25, frame->found.count);
    for (size_t first = 0, n_votes = 0; first < count; first += GALLERY_QUERY_BLOCK) {
        const halfhash_rows queries = {frame->found.codes + first * n_bytes,
                                       core_min_size(GALLERY_QUERY_BLOCK, count - first), 0,
                                       HALFHASH_TYPE_CODE};
        halfhash_index_search(gallery->index, &queries, &search, frame->ids, frame->distances,
                              frame->searching, frame->searching_size);
        for (size_t at = 0; at < queries.count; at++)
            n_votes = gallery_cast_votes(frame, first + at, frame->ids + at * search.k,
                                         frame->distances + at * search.k, n_votes);
    }
}

/* One picture's votes, as pairs. keypoints[i] holds the change of angle and of level of pair i. */
static size_t gallery_list_votes(gallery_frame *frame, size_t picture,
                                 const gallery_extent *extent) {
    size_t count = 0;
    for (uint16_t at = frame->heads[picture]; at != GALLERY_NONE && count < GALLERY_MAX_VOTES;
         at = frame->votes[at].next, count++) {
        const gallery_vote *vote = &frame->votes[at];
        const gallery_feature *seen = &frame->features[vote->feature];
        gallery_feature *change = &frame->keypoints[count];
        gallery_read_place(vote->place, extent, change);
        geometry_pair *pair = &frame->pairs[count];
        pair->from.x = change->at.x, pair->from.y = change->at.y;
        pair->to.x = seen->at.x, pair->to.y = seen->at.y;
        frame->evidence[count] = vote->weight;
        const float scale = gallery_level_scales[seen->level] * frame->extent.pixel /
                            (gallery_level_scales[change->level] * extent->pixel);
        change->angle = (uint8_t)(seen->angle - change->angle);
        change->level = (uint8_t)(GALLERY_LEVELS + seen->level - change->level);
        change->at.x = scale * gallery_cos(change->angle),
        change->at.y = scale * gallery_sin(change->angle);
    }
    return count;
}

/* How well pair `at` fits the similarity that pair `seed` implies, from 0 to 1. */
static float gallery_agreement(const gallery_frame *frame, size_t seed, size_t at) {
    const gallery_feature *a = &frame->keypoints[seed], *b = &frame->keypoints[at];
    if (!gallery_angles_agree(a->angle, b->angle, (int)22) ||
        (uint8_t)(a->level - b->level + 1) > 2)
        return 0;
    const geometry_pair *from = &frame->pairs[seed], *to = &frame->pairs[at];
    const float c = (a->at.x + b->at.x) / 2, s = (a->at.y + b->at.y) / 2;
    const float x = to->from.x - from->from.x, y = to->from.y - from->from.y;
    const float u = c * x - s * y, v = s * x + c * y, length = u * u + v * v;
    const float du = to->to.x - from->to.x - u, dv = to->to.y - from->to.y - v;
    const float allowed = 0.16f * length, error = du * du + dv * dv;
    /* Keypoints at one place are one piece of evidence. */
    return error < allowed ? (1 - error / allowed) * gallery_min(length * 200, 1) : 0;
}

static float gallery_best_seed(const gallery_frame *frame, size_t count, size_t *seed) {
    float *scores = frame->scores, best = 0;
    for (size_t at = 0; at < count; at++)
        scores[at] = 0.5f * frame->evidence[at];
    for (size_t a = 0; a < count; a++) {
        for (size_t b = a + 1; b < count; b++) {
            const float agreement = gallery_agreement(frame, a, b);
            scores[a] += agreement * frame->evidence[b];
            scores[b] += agreement * frame->evidence[a];
        }
        if (scores[a] > best)
            best = scores[a], *seed = a;
    }
    return best;
}

/* A first homography, from the votes that agree with the seed. */
static void gallery_fit_votes(gallery_frame *frame, gallery_candidate *candidate) {
    gallery_extent extent;
    gallery_picture_extent(frame->gallery, candidate->picture, &extent);
    const size_t count = gallery_list_votes(frame, candidate->picture, &extent);
    size_t seed = 0;
    gallery_best_seed(frame, count, &seed);
    const geometry_pair *pair = &frame->pairs[seed];
    const float c = frame->keypoints[seed].at.x, s = frame->keypoints[seed].at.y;
    float *h = candidate->homography;
    h[0] = h[4] = c, h[1] = -s, h[3] = s, h[6] = h[7] = 0, h[8] = 1;
    h[2] = pair->to.x - c * pair->from.x + s * pair->from.y;
    h[5] = pair->to.y - s * pair->from.x - c * pair->from.y;
    candidate->centre.x = pair->from.x, candidate->centre.y = pair->from.y;
    for (size_t at = 0; at < count; at++)
        frame->scores[at] =
            (at == seed ? 1 : gallery_agreement(frame, seed, at)) * frame->evidence[at];
    for (float spread = 0.1f; spread > 0.02f; spread /= 2) {
        for (size_t at = 0; at < count; at++) {
            geometry_pair *fitted = &frame->pairs[at];
            halfhash_point to;
            geometry_map(h, fitted->from.x, fitted->from.y, &to);
            const float error = (to.x - fitted->to.x) * (to.x - fitted->to.x) +
                                (to.y - fitted->to.y) * (to.y - fitted->to.y);
            fitted->weight = frame->scores[at] * 0.3f / (spread * spread + error);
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
    gallery_candidate *candidates = frame->candidates;
    const size_t most = 16;
    frame->n_candidates = 0;
    for (size_t picture = 0; picture < frame->gallery->lengths[GALLERY_RECORDS]; picture++) {
        const float least = frame->n_candidates == most ? candidates[most - 1].score : 0;
        float total = 0;
        for (uint16_t at = frame->heads[picture]; at != GALLERY_NONE; at = frame->votes[at].next)
            total += frame->votes[at].weight;
        if (total <= least || !gallery_holds(frame->gallery, picture))
            continue;
        gallery_extent extent;
        gallery_picture_extent(frame->gallery, picture, &extent);
        gallery_candidate candidate;
        size_t seed;
        candidate.picture = picture;
        candidate.score =
            gallery_best_seed(frame, gallery_list_votes(frame, picture, &extent), &seed);
        if (candidate.score > least) {
            frame->n_candidates += frame->n_candidates < most;
            gallery_insert(candidates, frame->n_candidates - 1, &candidate);
        }
    }
    for (size_t at = 0; at < frame->n_candidates; at++)
        gallery_fit_votes(frame, &candidates[at]);
}
