/* A gallery: named pictures, which it finds in camera frames. docs/guides/recognition.md is the
 * guide, and docs/reference/formats.md describes its file.
 *
 * As with an index, a gallery lives in the caller's memory, and there is nothing to free. Any
 * number of threads may make calls that take a const gallery, while no thread makes one that does
 * not. */
#ifndef HALFHASH_GALLERY_H
#define HALFHASH_GALLERY_H

#include "halfhash_geometry.h"
#include "halfhash_keypoints.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct halfhash_gallery halfhash_gallery;

#define HALFHASH_MAX_PICTURES 100000
#define HALFHASH_MAX_PICTURE_KEYPOINTS 2000
#define HALFHASH_MAX_NAME_BYTES 4096
#define HALFHASH_MAX_SIGHTINGS 16 /* in one frame */

typedef struct halfhash_gallery_settings {
    const halfhash_model *model; /* a pixel model, of which the gallery keeps a copy */
    size_t n_keypoints;          /* the most to keep of a picture, or 0 for the usual 250 */
    size_t capacity;             /* in pictures */
    size_t name_bytes;           /* room for all their names together */
} halfhash_gallery_settings;

/* Each call that takes `memory` has a partner that gives its size, or 0 for bad arguments. */

/* Makes an empty gallery that can be changed. */
HALFHASH_API size_t halfhash_gallery_create_size(const halfhash_gallery_settings *settings,
                                                 uint32_t cpu);
HALFHASH_API int halfhash_gallery_create(halfhash_gallery **gallery, void *memory, size_t size,
                                         const halfhash_gallery_settings *settings, uint32_t cpu);

/* Opens a saved gallery in place, from flash or a mapping, in a time that does not depend on its
 * pictures. The file must outlive it. Damage gives wrong results, but never a read outside the
 * file. If the size is 0, halfhash_gallery_open says what is wrong with the file. */
HALFHASH_API size_t halfhash_gallery_open_size(const void *file, size_t file_size, uint32_t cpu);
HALFHASH_API int halfhash_gallery_open(const halfhash_gallery **gallery, void *memory, size_t size,
                                       const void *file, size_t file_size, uint32_t cpu);

/* Reads every byte of an opened gallery's file, to find damage. */
HALFHASH_API int halfhash_gallery_check(const halfhash_gallery *gallery);

/* Makes a copy that can be changed, with room for this many more pictures and bytes of their names.
 * This is how a gallery grows, and how a saved one is changed. It checks a file first. The
 * original may then go. If the call fails, *gallery is unchanged. */
HALFHASH_API size_t halfhash_gallery_copy_size(const halfhash_gallery *original,
                                               size_t more_pictures, size_t more_name_bytes);
HALFHASH_API int halfhash_gallery_copy(halfhash_gallery **gallery, void *memory, size_t size,
                                       const halfhash_gallery *original, size_t more_pictures,
                                       size_t more_name_bytes);

HALFHASH_API size_t halfhash_gallery_count(const halfhash_gallery *gallery);

/* For an opened gallery, the capacity and the name bytes are those that its pictures take. */
HALFHASH_API int halfhash_gallery_get_settings(const halfhash_gallery *gallery,
                                               halfhash_gallery_settings *settings);

/* A name is any bytes, and UTF-8 by custom. A zero byte follows it. It points into the gallery, and
 * holds until that changes. */
typedef struct halfhash_picture {
    const char *name;
    size_t name_size;
    uint32_t width, height; /* in pixels, as it was added */
    size_t n_keypoints;
} halfhash_picture;

/* Writes every picture, in the order in which they were added. */
HALFHASH_API int halfhash_gallery_pictures(const halfhash_gallery *gallery,
                                           halfhash_picture *pictures);

/* The working memory to add an image of this size, or to find pictures in it. It holds until the
 * gallery changes, and each thread needs its own. */
HALFHASH_API size_t halfhash_gallery_work_size(const halfhash_gallery *gallery, size_t width,
                                               size_t height);

/* What a user should know of a picture that was just added. */
typedef struct halfhash_added {
    size_t n_keypoints;
    int is_plain; /* It has too little texture to be found reliably. */
    /* Another picture that looks the same. If there is none, its name is NULL. */
    halfhash_picture duplicate;
} halfhash_added;

/* Adds a picture, in place of any with the same name. `added` may be NULL. If the call fails,
 * nothing has changed. HALFHASH_ERROR_CAPACITY means that `size` is too small, or else that the
 * gallery is full and needs a larger copy. */
HALFHASH_API int halfhash_gallery_add(halfhash_gallery *gallery, const char *name, size_t name_size,
                                      const halfhash_image *image, halfhash_added *added,
                                      void *memory, size_t size);

/* A name that is not there is passed over. */
HALFHASH_API int halfhash_gallery_remove(halfhash_gallery *gallery, const char *name,
                                         size_t name_size);

/* Adds the pictures of a gallery with the same model and number of keypoints. */
HALFHASH_API int halfhash_gallery_merge(halfhash_gallery *gallery, const halfhash_gallery *other);

/* Writes the file and sets *file_size. If that is above `capacity`, the result is
 * HALFHASH_ERROR_CAPACITY: call again with more room. With no capacity, `file` may be NULL. */
HALFHASH_API int halfhash_gallery_save(halfhash_gallery *gallery, void *file, size_t capacity,
                                       size_t *file_size);

typedef struct halfhash_sighting {
    halfhash_picture picture;
    size_t inliers;            /* keypoints that agree with the homography */
    halfhash_point corners[4]; /* of the picture's outer edge, clockwise from its top left */
    float homography[9];       /* row by row, from the picture's pixels to the frame's */
} halfhash_sighting;

/* Writes up to `capacity` sightings, best first, and at most one of each picture. */
HALFHASH_API int halfhash_gallery_find(const halfhash_gallery *gallery, const halfhash_image *frame,
                                       halfhash_sighting *sightings, size_t capacity, size_t *count,
                                       void *memory, size_t size);

#ifdef __cplusplus
}
#endif

#endif
