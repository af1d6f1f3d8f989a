/* Verifies a candidate. Each keypoint of the picture looks for its match where the homography puts
 * it, and the homography is fitted to those matches, in ever smaller circles. No ratio test is
 * needed, so repeated patterns and look-alike pictures keep their matches. */
#include "frame.h"

static size_t gallery_gather(gallery_frame *frame, size_t picture, const gallery_extent *extent) {
    const halfhash_gallery *gallery = frame->gallery;
    size_t first, count = 0;
    const size_t n_entries = gallery_span(gallery, picture, GALLERY_ENTRIES, &first);
    for (size_t entry = first; entry < first + n_entries; entry++) {
        const uint32_t row = frame->rows[count] = gallery_row_at(gallery, picture, entry);
        if (row != INDEX_NO_ROW) {
            CORE_PREFETCH(index_code_at(gallery->index, INDEX_CODES, row));
            count++;
        }
    }
    for (size_t at = 0; at < count; at++)
        gallery_read_place(gallery_place_of(index_id_at(gallery->index, frame->rows[at])), extent,
                           &frame->keypoints[at]);
    return count;
}

/* What a keypoint should look like in the frame. */
typedef struct {
    halfhash_point at, gradient;
    float area; /* of a pixel of its level */
    float radius_squared;
} gallery_prediction;

static bool gallery_predict(const float *h, const gallery_feature *keypoint, float pixel,
                            gallery_prediction *to) {
    const float depth = geometry_depth(h, keypoint->at.x, keypoint->at.y);
    if (!(depth > 0.2f))
        return false;
    geometry_map(h, keypoint->at.x, keypoint->at.y, &to->at);
    const float a = h[0] - h[6] * to->at.x, b = h[1] - h[7] * to->at.x;
    const float c = h[3] - h[6] * to->at.y, d = h[4] - h[7] * to->at.y;
    const float size = pixel * gallery_level_scales[keypoint->level] / depth;
    to->area = (a * d - b * c) * size * size;
    /* A gradient turns by the inverse transpose of the local map. */
    const float x = gallery_cos(keypoint->angle), y = gallery_sin(keypoint->angle);
    to->gradient.x = d * x - c * y, to->gradient.y = a * y - b * x;
    return to->area > 0;
}

/* An angle within a 256th of a turn. */
static uint8_t gallery_direction(const halfhash_point *vector) {
    const float x = gallery_abs(vector->x), y = gallery_abs(vector->y),
                ratio = (y - x) / (y + x + 1e-30f);
    const float angle = 32 + ratio * (40 - 8 * ratio * ratio),
                upper = vector->x < 0 ? 128 - angle : angle;
    return (uint8_t)(int32_t)(vector->y < 0 ? 256 - upper : upper);
}

/* The evidence of the best feature for a keypoint, or 0. It falls to 0 smoothly, so that the
 * rounding of floats cannot change a result by much. */
static float gallery_best_match(const gallery_frame *frame, const gallery_prediction *predicted,
                                float radius, const uint8_t *code, size_t *match) {
    const halfhash_index *index = frame->gallery->index;
    const size_t n_bytes = index->shape.n_bytes;
    const float x = predicted->at.x, y = predicted->at.y, reach = 1 / (radius * radius);
    const float scale = gallery_distance_scale(frame->gallery);
    const uint8_t angle = gallery_direction(&predicted->gradient);
    const size_t left = gallery_cell(x - radius), right = gallery_cell(x + radius) + 1;
    float best = 0;
    for (size_t row = gallery_cell(y - radius), last = gallery_cell(y + radius); row <= last;
         row++) {
        const uint16_t *starts = frame->cell_starts + row * GALLERY_GRID;
        for (size_t at = starts[left], end = starts[right]; at < end; at++) {
            const gallery_feature *feature = &frame->features[at];
            if (!gallery_angles_agree(feature->angle, angle, (int)18))
                continue;
            const float dx = feature->at.x - x, dy = feature->at.y - y,
                        error = (dx * dx + dy * dy) * reach;
            const float pixel = frame->extent.pixel * gallery_level_scales[feature->level],
                        area = pixel * pixel;
            if (error >= 1 || area > 2.7f * predicted->area || 2.7f * area < predicted->area)
                continue;
            const float distance =
                scale * (float)index->kernels.distance(
                            code, frame->found.codes + feature->link * n_bytes, n_bytes);
            const float far = 44 + 0 * ((float)frame->commonness[at] - 25);
            const float evidence = gallery_min(far - distance, 30) * (1 - error);
            if (evidence > best)
                best = evidence, *match = at;
        }
    }
    return best;
}

/* Matches within a circle that grows by `slack` times the distance from the candidate's centre. */
static size_t gallery_match(gallery_frame *frame, const gallery_candidate *candidate,
                            const gallery_extent *extent, size_t n_keypoints, float slack,
                            float tight) {
    const float *h = candidate->homography;
    halfhash_point centre;
    geometry_map(h, candidate->centre.x, candidate->centre.y, &centre);
    size_t count = 0;
    for (size_t at = 0; at < n_keypoints; at++) {
        const gallery_feature *keypoint = &frame->keypoints[at];
        gallery_prediction predicted;
        if (!gallery_predict(h, keypoint, extent->pixel, &predicted) ||
            !(gallery_abs(predicted.at.x) < frame->extent.half_width + slack) ||
            !(gallery_abs(predicted.at.y) < frame->extent.half_height + slack))
            continue;
        const float dx = gallery_abs(predicted.at.x - centre.x),
                    dy = gallery_abs(predicted.at.y - centre.y);
        /* The mean of a side and the area over it is near the square root. */
        const float pixel = frame->extent.pixel,
                    blur = gallery_min((2 * pixel + predicted.area / (2 * pixel)) / 2, 8 * pixel);
        const float radius = tight * (3 * pixel + 1 * blur) +
                             slack * (gallery_max(dx, dy) + gallery_min(dx, dy) / 2 + 0.05f);
        size_t match = 0;
        const float evidence = gallery_best_match(
            frame, &predicted, radius,
            index_code_at(frame->gallery->index, INDEX_CODES, frame->rows[at]), &match);
        if (evidence <= 0)
            continue;
        /* A feature serves one keypoint. */
        size_t pair = frame->match_of[match];
        if (pair >= count || frame->matched[pair] != match)
            pair = count++;
        else if (frame->evidence[pair] >= evidence)
            continue;
        frame->match_of[match] = (uint16_t)pair, frame->matched[pair] = (uint16_t)match;
        frame->evidence[pair] = evidence;
        geometry_pair *to = &frame->pairs[pair];
        to->from.x = keypoint->at.x, to->from.y = keypoint->at.y;
        to->to.x = frame->features[match].at.x, to->to.y = frame->features[match].at.y;
        to->weight = 0.02f * evidence * evidence / (radius * radius);
    }
    return count;
}

/* Evidence that is spread over the picture counts most, so that a shared logo is not enough. */
static void gallery_weigh(const gallery_frame *frame, gallery_candidate *candidate,
                          const gallery_extent *extent, size_t count) {
    enum { SIDE = 16 };
    const float side = 6;
    float parts[SIDE * SIDE], total = 1e-9f, x = 0, y = 0;
    core_fill_bytes(parts, 0, sizeof parts);
    for (size_t at = 0; at < count; at++) {
        const halfhash_point *from = &frame->pairs[at].from;
        const float evidence = frame->evidence[at];
        const int32_t column = (int32_t)((from->x / extent->half_width + 1) * (side / 2)),
                      row = (int32_t)((from->y / extent->half_height + 1) * (side / 2));
        parts[row * SIDE + column] += evidence;
        total += evidence, x += evidence * from->x, y += evidence * from->y;
    }
    candidate->centre.x = x / total, candidate->centre.y = y / total;
    candidate->inliers = count;
    candidate->score = 0;
    for (size_t part = 0; part < SIDE * SIDE; part++)
        candidate->score += parts[part] / (1 + parts[part] / 100);
}

/* Whether the outline lies in front of the camera, unmirrored and not squeezed to a line. */
static bool gallery_is_plausible(const float *h, const gallery_extent *extent) {
    const float a = h[0] - h[6] * h[2], b = h[1] - h[7] * h[2], c = h[3] - h[6] * h[5],
                d = h[4] - h[7] * h[5];
    return gallery_abs(h[6]) * extent->half_width + gallery_abs(h[7]) * extent->half_height <
               0.8f &&
           4.25f * (a * d - b * c) > a * a + b * b + c * c + d * d;
}

static void gallery_verify(gallery_frame *frame, gallery_candidate *candidate) {
    gallery_extent extent;
    gallery_picture_extent(frame->gallery, candidate->picture, &extent);
    const size_t n_keypoints = gallery_gather(frame, candidate->picture, &extent);
    float slack = 0.15f;
    for (size_t round = 0; round < 5; round++, slack *= 0.5f) {
        const bool last = round + 1 == 5;
        const size_t count =
            gallery_match(frame, candidate, &extent, n_keypoints, last ? 0 : slack, 1);
        gallery_weigh(frame, candidate, &extent, count);
        if (candidate->score < 0 ||
            !halfhash_geometry_refine(candidate->homography, frame->pairs, count, 1)) {
            candidate->score = 0;
            return;
        }
    }
    if (!gallery_is_plausible(candidate->homography, &extent))
        candidate->score = 0;
}
