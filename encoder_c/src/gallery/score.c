/* Decides whether a candidate's matches are a sighting.
 *
 * A match counts as 1 if it is the nearest on both sides and lies just where it should. It counts
 * less for each rival: a code of the frame or the picture that is as near. So common patterns count
 * little, and the score depends neither on the model nor on the gallery's other pictures. */
#include "frame.h"

enum {
    GALLERY_PARTS = 6,       /* along each side of a picture */
    GALLERY_PART_SCORE = 12, /* the most that one part gives, so that a shared logo counts little */
    GALLERY_MIN_DISTINCT = 25
};

/* The score to pass rises with the share of the frame that the keypoints' circles covered, since
 * that is how many would find their nearest code by chance. The share is about 0.3 for 640 x 480
 * pixels. */
static float gallery_passing_score(const gallery_frame *frame) {
    const float area = 4 * frame->extent.half_width * frame->extent.half_height;
    return 8.5f + 3 * gallery_min(frame->searched_area / area, 3);
}

/* How many of `count` codes are at `distance` or less from `code`. */
static uint32_t gallery_count_near(const gallery_frame *frame, const uint8_t *code,
                                   uint32_t distance, const uint8_t *codes, size_t count) {
    index_run run;
    index_begin_run(&run, codes, count, gallery_code_bytes(frame));
    index_repeat_query(frame->query, code, gallery_code_bytes(frame));
    return (uint32_t)frame->gallery->index->kernels.keep_near(&run, frame->query, distance + 1,
                                                              frame->keys);
}

static float gallery_score_match(const gallery_frame *frame, const gallery_match *match) {
    const size_t n_bytes = gallery_code_bytes(frame);
    const uint8_t *own = frame->codes + match->keypoint * n_bytes;
    const uint8_t *seen = frame->found.codes + frame->features[match->feature].code * n_bytes;
    const uint32_t distance = frame->gallery->index->kernels.distance(own, seen, n_bytes);
    const uint32_t in_frame =
        gallery_count_near(frame, own, distance, frame->found.codes, frame->found.count);
    const uint32_t in_picture =
        gallery_count_near(frame, seen, distance, frame->codes, frame->n_keypoints);
    return 4 * match->closeness / (float)((1 + in_frame) * (1 + in_picture));
}

/* Weighted sums over points, in units of the picture's half sides. */
typedef struct {
    float total, x, y, xx, xy, yy;
} gallery_moments;

static void gallery_add_point(gallery_moments *sums, float x, float y, float weight) {
    sums->total += weight, sums->x += weight * x, sums->y += weight * y;
    sums->xx += weight * x * x, sums->xy += weight * x * y, sums->yy += weight * y * y;
}

/* Whether the points spread `ratio` times as far one way as the other, and so leave the outline
 * open. */
static bool gallery_is_line(const gallery_moments *sums, float ratio) {
    const float xx = sums->xx * sums->total - sums->x * sums->x,
                yy = sums->yy * sums->total - sums->y * sums->y;
    const float xy = sums->xy * sums->total - sums->x * sums->y;
    return ratio * ratio * (xx * yy - xy * xy) <= (xx + yy) * (xx + yy);
}

static size_t gallery_part(float coordinate, float half_side) {
    return (size_t)(int32_t)((coordinate / half_side + 1) * (GALLERY_PARTS / 2));
}

/* Sets the candidate's score. If it passes, it claims its features. */
static bool gallery_accept(gallery_frame *frame, gallery_candidate *candidate,
                           const gallery_extent *extent) {
    float parts[GALLERY_PARTS * GALLERY_PARTS], claimed = 0, spread = 0;
    core_fill_bytes(parts, 0, sizeof parts);
    gallery_moments sums;
    core_fill_bytes(&sums, 0, sizeof sums);
    for (size_t at = 0; at < candidate->inliers; at++) {
        const halfhash_point *from = &frame->pairs[at].from;
        const float score = gallery_score_match(frame, &frame->matches[at]);
        parts[gallery_part(from->y, extent->half_height) * GALLERY_PARTS +
              gallery_part(from->x, extent->half_width)] += score;
        gallery_add_point(&sums, from->x / extent->half_width, from->y / extent->half_height,
                          score);
        claimed += frame->claimed[frame->matches[at].feature] ? score : 0;
    }
    for (size_t part = 0; part < GALLERY_PARTS * GALLERY_PARTS; part++)
        spread += parts[part] / (1 + parts[part] / (float)GALLERY_PART_SCORE);
    candidate->score = sums.total;
    if (spread < gallery_passing_score(frame) || gallery_is_line(&sums, 9))
        return false;
    /* A faint likeness of a picture that was already seen there is no sighting. */
    if (2 * claimed > candidate->score && 3 * candidate->score < frame->candidates[0].score)
        return false;
    for (size_t at = 0; at < candidate->inliers; at++)
        frame->claimed[frame->matches[at].feature] = 1;
    return true;
}

/* Whether the frame's own features are too few, too alike or too much in line for a view of them to
 * pass. */
static bool gallery_is_plain(const gallery_frame *frame) {
    const size_t n_bytes = gallery_code_bytes(frame), count = frame->found.count;
    const uint8_t *codes = frame->found.codes;
    size_t n_distinct = 0;
    /* One bit in eight may differ. A corner's own copies on two more levels do not count. */
    for (size_t at = 0; at < count && n_distinct < GALLERY_MIN_DISTINCT; at++)
        n_distinct +=
            gallery_count_near(frame, codes + at * n_bytes, (uint32_t)n_bytes, codes, count) <= 3;
    gallery_moments sums;
    core_fill_bytes(&sums, 0, sizeof sums);
    for (size_t at = 0; at < count; at++) {
        const halfhash_point *point = &frame->features[at].at;
        gallery_add_point(&sums, point->x / frame->extent.half_width,
                          point->y / frame->extent.half_height, 1);
    }
    return n_distinct < GALLERY_MIN_DISTINCT || gallery_is_line(&sums, 7);
}
