/* Verifies a candidate. Each keypoint of the picture looks for its match where the homography puts
 * it, and the homography is fitted to those matches, in ever smaller circles. There is no ratio
 * test, so repeated patterns and look-alike pictures keep their matches. */
#include "frame.h"

enum {
    GALLERY_MATCH_ANGLE = 16, /* 22 degrees */
    /* A match's evidence is how many bits nearer it is than GALLERY_FAR_MATCH, up to
     * GALLERY_MAX_EVIDENCE. A candidate with less than GALLERY_MIN_EVIDENCE in all is dropped. */
    GALLERY_FAR_MATCH = 48,
    GALLERY_MAX_EVIDENCE = 30,
    GALLERY_MIN_EVIDENCE = 150
};

static void gallery_gather(gallery_frame *frame, size_t picture, const gallery_extent *extent) {
    const halfhash_index *index = frame->gallery->index;
    const size_t n_bytes = gallery_code_bytes(frame);
    size_t first, count = 0;
    const size_t n_entries = gallery_span(frame->gallery, picture, GALLERY_ENTRIES, &first);
    for (size_t entry = first; entry < first + n_entries; entry++) {
        const uint32_t row = frame->rows[count] = gallery_row_at(frame->gallery, picture, entry);
        if (row != INDEX_NO_ROW) {
            CORE_PREFETCH(index_code_at(index, INDEX_CODES, row));
            CORE_PREFETCH(index->arrays[INDEX_IDS] + row * index->shape.id_bytes);
            count++;
        }
    }
    for (size_t at = 0; at < count; at++) {
        gallery_read_place(gallery_place_of(index_id_at(index, frame->rows[at])), extent,
                           &frame->keypoints[at]);
        core_copy_bytes(frame->codes + at * n_bytes,
                        index_code_at(index, INDEX_CODES, frame->rows[at]), n_bytes);
    }
    frame->n_keypoints = count;
}

/* What a keypoint should look like in the frame. */
typedef struct {
    halfhash_point at;
    float area; /* of a pixel of its level */
    float radius;
    uint8_t angle;
} gallery_prediction;

/* The angle of a vector, within a 256th of a turn. */
static uint8_t gallery_direction(float dx, float dy) {
    const float x = geometry_abs(dx), y = geometry_abs(dy), ratio = (y - x) / (y + x + 1e-30f);
    const float angle = 32 + ratio * (40 - 8 * ratio * ratio), upper = dx < 0 ? 128 - angle : angle;
    return (uint8_t)(int32_t)(dy < 0 ? 256 - upper : upper);
}

/* Whether the keypoint can be in the frame. Its circle grows by `slack` times its distance from the
 * matches so far, whose centre is given. */
static bool gallery_predict(const gallery_frame *frame, const float *h,
                            const gallery_feature *keypoint, float own_pixel,
                            const halfhash_point *centre, float slack, gallery_prediction *to) {
    const float depth = geometry_depth(h, keypoint->at.x, keypoint->at.y);
    if (!(depth > 0.2f))
        return false;
    geometry_map(h, keypoint->at.x, keypoint->at.y, &to->at);
    const float a = h[0] - h[6] * to->at.x, b = h[1] - h[7] * to->at.x;
    const float c = h[3] - h[6] * to->at.y, d = h[4] - h[7] * to->at.y;
    const float size = own_pixel * gallery_level_scales[keypoint->level] / depth,
                pixel = frame->extent.pixel;
    to->area = (a * d - b * c) * size * size;
    if (!(geometry_abs(to->at.x) < frame->extent.half_width + slack &&
          geometry_abs(to->at.y) < frame->extent.half_height + slack &&
          4 * to->area > pixel * pixel &&
          geometry_abs(a) + geometry_abs(b) + geometry_abs(c) + geometry_abs(d) < 1000))
        return false;
    /* A gradient turns by the inverse transpose of the local map. */
    const float x = gallery_cos(keypoint->angle), y = gallery_sin(keypoint->angle);
    to->angle = gallery_direction(d * x - c * y, a * y - b * x);
    /* Each of these two is near a square root: of the area, and of the squared distance. */
    const float blur = gallery_min(pixel + to->area / (4 * pixel), 8 * pixel);
    const float dx = geometry_abs(to->at.x - centre->x), dy = geometry_abs(to->at.y - centre->y);
    to->radius = 4 * pixel + blur + slack * (gallery_max(dx, dy) + gallery_min(dx, dy) / 2 + 0.05f);
    return true;
}

/* Sets the best feature for a keypoint, or an evidence of 0. That falls to 0 smoothly, so that the
 * rounding of floats cannot change a result by much. */
static void gallery_find_match(const gallery_frame *frame, const gallery_prediction *predicted,
                               gallery_match *match) {
    const size_t n_bytes = gallery_code_bytes(frame);
    const uint8_t *code = frame->codes + match->keypoint * n_bytes;
    const float x = predicted->at.x, y = predicted->at.y, radius = predicted->radius,
                reach = 1 / (radius * radius);
    const size_t left = gallery_cell(x - radius), right = gallery_cell(x + radius) + 1;
    match->evidence = 0;
    for (size_t row = gallery_cell(y - radius), last = gallery_cell(y + radius); row <= last;
         row++) {
        const uint16_t *starts = frame->cell_starts + row * GALLERY_GRID;
        for (size_t at = starts[left], end = starts[right]; at < end; at++) {
            const gallery_feature *feature = &frame->features[at];
            if (!gallery_angles_agree(feature->angle, predicted->angle, GALLERY_MATCH_ANGLE))
                continue;
            const float closeness =
                1 - geometry_squared_distance(&feature->at, &predicted->at) * reach;
            const float pixel = frame->extent.pixel * gallery_level_scales[feature->level],
                        area = pixel * pixel;
            /* The level may be one out, which is 2.25 in area. */
            if (!(closeness > 0) || area > 2.3f * predicted->area || 2.3f * area < predicted->area)
                continue;
            const uint32_t distance = frame->gallery->index->kernels.distance(
                code, frame->found.codes + feature->code * n_bytes, n_bytes);
            const float lead = (float)GALLERY_FAR_MATCH - frame->distance_scale * (float)distance;
            const float evidence = gallery_min(lead, GALLERY_MAX_EVIDENCE) * closeness;
            if (evidence > match->evidence)
                match->feature = (uint16_t)at, match->closeness = closeness,
                match->evidence = evidence;
        }
    }
}

/* Fills the matches and their pairs, and counts them. A feature serves one keypoint. */
static size_t gallery_match_all(gallery_frame *frame, const gallery_candidate *candidate,
                                float own_pixel, float slack) {
    halfhash_point centre;
    geometry_map(candidate->homography, candidate->centre.x, candidate->centre.y, &centre);
    size_t count = 0;
    frame->searched_area = 0;
    for (size_t at = 0; at < frame->n_keypoints; at++) {
        const gallery_feature *keypoint = &frame->keypoints[at];
        gallery_prediction predicted;
        gallery_match match = {(uint16_t)at, 0, 0, 0};
        if (!gallery_predict(frame, candidate->homography, keypoint, own_pixel, &centre, slack,
                             &predicted))
            continue;
        frame->searched_area += 3.14f * predicted.radius * predicted.radius;
        gallery_find_match(frame, &predicted, &match);
        if (!(match.evidence > 0))
            continue;
        size_t slot = frame->links[match.feature];
        if (slot >= count || frame->matches[slot].feature != match.feature)
            slot = frame->links[match.feature] = (uint16_t)count++;
        else if (frame->matches[slot].evidence >= match.evidence)
            continue;
        core_copy_bytes(&frame->matches[slot], &match, sizeof match);
        geometry_pair *pair = &frame->pairs[slot];
        pair->from.x = keypoint->at.x, pair->from.y = keypoint->at.y;
        pair->to.x = frame->features[match.feature].at.x,
        pair->to.y = frame->features[match.feature].at.y;
        pair->weight =
            0.02f * match.evidence * match.evidence / (predicted.radius * predicted.radius);
    }
    return count;
}

/* Moves the candidate's centre to its matches, and says whether they are worth going on with. */
static bool gallery_recentre(const gallery_frame *frame, gallery_candidate *candidate) {
    float total = 0, x = 0, y = 0;
    for (size_t at = 0; at < candidate->inliers; at++) {
        const float evidence = frame->matches[at].evidence;
        total += evidence, x += evidence * frame->pairs[at].from.x,
            y += evidence * frame->pairs[at].from.y;
    }
    if (total < (float)GALLERY_MIN_EVIDENCE)
        return false;
    candidate->centre.x = x / total, candidate->centre.y = y / total;
    return true;
}

/* Whether the outline lies well in front of the camera, unmirrored, and at most four times as
 * squeezed one way as the other. */
static bool gallery_is_plausible(const float *h, const gallery_extent *extent) {
    const float a = h[0] - h[6] * h[2], b = h[1] - h[7] * h[2], c = h[3] - h[6] * h[5],
                d = h[4] - h[7] * h[5];
    return geometry_abs(h[6]) * extent->half_width + geometry_abs(h[7]) * extent->half_height <
               0.8f &&
           4.25f * (a * d - b * c) > a * a + b * b + c * c + d * d;
}

static bool gallery_verify(gallery_frame *frame, gallery_candidate *candidate) {
    static const float slacks[] = {0.2f, 0.08f, 0.03f, 0};
    gallery_extent extent;
    gallery_picture_extent(frame->gallery, candidate->picture, &extent);
    gallery_fit_votes(frame, candidate);
    gallery_gather(frame, candidate->picture, &extent);
    for (size_t round = 0; round < sizeof slacks / sizeof *slacks; round++) {
        candidate->inliers = gallery_match_all(frame, candidate, extent.pixel, slacks[round]);
        if (!gallery_recentre(frame, candidate) ||
            !halfhash_geometry_refine(candidate->homography, frame->pairs, candidate->inliers, 1))
            return false;
    }
    return gallery_is_plausible(candidate->homography, &extent) &&
           gallery_accept(frame, candidate, &extent);
}
