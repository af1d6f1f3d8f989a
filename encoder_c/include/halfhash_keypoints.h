/* Keypoints and their codes, straight from pixels. All the work is in integers, so every CPU gives
 * the same keypoints and rows, and the same codes unless the model has float weights.
 * docs/reference/front-end.md defines each step. */
#ifndef HALFHASH_KEYPOINTS_H
#define HALFHASH_KEYPOINTS_H

#include "halfhash.h"

#ifdef __cplusplus
extern "C" {
#endif

enum halfhash_keypoint_limits {
    HALFHASH_ROW_BYTES = 128, /* that describe one keypoint */
    HALFHASH_MAX_SIDE = 8192,
    HALFHASH_MAX_KEYPOINTS = 65535
};

/* Each names the order of a pixel's bytes in memory. Alpha is ignored. */
enum halfhash_format {
    HALFHASH_FORMAT_GREY = 0, /* also the Y plane of NV21, NV12, I420 and the like */
    HALFHASH_FORMAT_RGB = 1,
    HALFHASH_FORMAT_BGR = 2,
    HALFHASH_FORMAT_RGBA = 3,
    HALFHASH_FORMAT_BGRA = 4,
    HALFHASH_FORMAT_YUYV = 5,
    HALFHASH_FORMAT_RGB565_LE = 6,
    HALFHASH_FORMAT_RGB565_BE = 7
};

/* No byte past the last pixel of the last row is read. */
typedef struct halfhash_image {
    const void *pixels;
    size_t width;
    size_t height;
    size_t stride; /* bytes from one row to the next, or 0 for rows with no gap */
    int format;    /* a halfhash_format */
} halfhash_image;

/* As in cv::KeyPoint. Pixel centres are at whole numbers. */
typedef struct halfhash_keypoint {
    float x;
    float y;
    float size;     /* in pixels: the row describes a square of about twice this side */
    float angle;    /* in degrees from 0 to 360, from the x axis toward the y axis */
    float strength; /* only its order has a meaning */
} halfhash_keypoint;

/* The caller's arrays, each with room for `capacity` keypoints. */
typedef struct halfhash_keypoints {
    size_t capacity;
    halfhash_keypoint *keypoints;
    uint8_t *codes; /* halfhash_model_bytes() each, or NULL for none */
    uint8_t *rows;  /* HALFHASH_ROW_BYTES each, or NULL for none */
    size_t count;   /* set by halfhash_extract */
} halfhash_keypoints;

/* The working memory for an image of this size, or 0 if a side is above HALFHASH_MAX_SIDE. */
HALFHASH_API size_t halfhash_extract_size(size_t width, size_t height);

/* The same or a little more as a constant expression, for a static buffer. It also serves any image
 * that is no wider and no taller. The last term is the larger of two stages that share memory. */
#define HALFHASH_EXTRACT_MEMORY(width, height)                                                     \
    (30UL * (width) * (height) / 29 + 5UL * (width) + 4800 +                                       \
     (1UL * (width) * (height) / 16 + 4900 > 34UL * (width) ? 1UL * (width) * (height) / 16 + 8000 \
                                                            : 34UL * (width) + 3100))

/* Finds the strongest `found->capacity` keypoints, or all if there are fewer, strongest first. A
 * smaller capacity gives the start of the same list.
 *
 * `encoder` must hold a pixel model, and may be NULL if no codes are wanted. `mask` is NULL, or a
 * grey image of the same size, which is 0 where no keypoint may lie. Nothing in `memory` is kept
 * between calls, and each thread needs its own. */
HALFHASH_API int halfhash_extract(const halfhash_encoder *encoder, const halfhash_image *image,
                                  const halfhash_image *mask, halfhash_keypoints *found,
                                  void *memory, size_t size, uint32_t cpu);

#ifdef __cplusplus
}
#endif

#endif
