/* Lets the benchmarks and the harness time each stage of halfhash_extract. It is not public. */
#ifndef HALFHASH_KEYPOINTS_STAGES_H
#define HALFHASH_KEYPOINTS_STAGES_H

#include "../../include/halfhash_keypoints.h"
#include "../core/base.h"

enum {
    KEYPOINTS_PYRAMID,
    KEYPOINTS_DETECT,
    KEYPOINTS_SELECT,
    KEYPOINTS_DESCRIBE,
    KEYPOINTS_ENCODE
};

/* halfhash_extract without the stages after `last_stage`. Stages take turns on small pieces, so the
 * time of one is the difference between two calls. */
HALFHASH_INTERNAL int halfhash_keypoints_extract_until(
    int last_stage, const halfhash_encoder *encoder, const halfhash_image *image,
    const halfhash_image *mask, halfhash_keypoints *found, void *memory, size_t size, uint32_t cpu);

#endif
