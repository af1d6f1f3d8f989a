/* Parts of halfhash_extract, for the gallery and for timing. It is not public. */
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

/* Stages take turns on small pieces, so the time of one is the difference between two calls. */
typedef struct {
    int last_stage;
    size_t first_level; /* Finer levels of the pyramid give no keypoints. */
} keypoints_part;

HALFHASH_INTERNAL int
halfhash_keypoints_extract_part(const keypoints_part *part, const halfhash_encoder *encoder,
                                const halfhash_image *image, const halfhash_image *mask,
                                halfhash_keypoints *found, void *memory, size_t size, uint32_t cpu);

HALFHASH_INTERNAL bool halfhash_keypoints_is_pixel_model(const halfhash_model *model);

#endif
