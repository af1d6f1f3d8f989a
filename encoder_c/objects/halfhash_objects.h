/* Models, indexes and galleries that own their memory, for the JavaScript, Swift and Java
 * libraries. This layer grows them, checks every length and words every error, so that no library
 * has to. It calls malloc and free, and so is no part of the runtime. It is private, and may
 * change.
 *
 * An object takes one call at a time. A call that returns an outcome leaves either a message or up
 * to three arrays of results, numbered from 0, which hold until the next such call. Sizes are in
 * bytes. Ids need the alignment of their type, and all other input may have any. */
#ifndef HALFHASH_OBJECTS_H
#define HALFHASH_OBJECTS_H

#include "../include/halfhash_gallery.h"
#include "../include/halfhash_index.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct halfhash_object halfhash_object;

enum halfhash_outcome {
    HALFHASH_DONE,
    HALFHASH_BAD_ARGUMENT,
    HALFHASH_BAD_FILE,
    HALFHASH_NO_MEMORY
};
enum halfhash_kind { HALFHASH_KIND_MODEL, HALFHASH_KIND_INDEX, HALFHASH_KIND_GALLERY };

/* An empty object, or NULL. It takes one call that opens or creates, and no other before that. */
halfhash_object *halfhash_object_new(void);
void halfhash_object_free(halfhash_object *object);

/* Whole sentences in ASCII. */
const char *halfhash_object_message(const halfhash_object *object);
const void *halfhash_object_result(const halfhash_object *object, int number);
size_t halfhash_object_result_size(const halfhash_object *object, int number);

/* Copies a file and checks all of it. With `in_place` it does neither, and the file must outlive
 * the object. */
int halfhash_object_open(halfhash_object *object, int kind, const void *file, size_t size,
                         int in_place);

/* Both copy the model. An index of ready codes has none, and takes `n_bytes`. */
int halfhash_object_create_index(halfhash_object *object, const halfhash_object *model,
                                 int32_t n_bytes, int metric);
int halfhash_object_create_gallery(halfhash_object *object, const halfhash_object *model,
                                   int32_t n_keypoints);

/* Results of both: a file. The second gives the model's, which is empty if there is none. */
int halfhash_object_save(halfhash_object *object);
int halfhash_object_save_model(halfhash_object *object);

/* The first three are the model's, and 0 without one. */
uint64_t halfhash_object_fingerprint(const halfhash_object *object);
size_t halfhash_object_features(const halfhash_object *object);
size_t halfhash_object_bits(const halfhash_object *object);
size_t halfhash_object_bytes(const halfhash_object *object);
size_t halfhash_object_count(const halfhash_object *object); /* of rows or pictures */
const char *halfhash_object_kernel(const halfhash_object *object);

/* Sets the image for the next call that takes one, until which its pixels must stay where they
 * are. A stride of 0 stands for rows with no gap. The image is turned clockwise by `rotation`
 * degrees, and results are in the turned image's pixels. */
int halfhash_object_set_image(halfhash_object *object, const void *pixels, size_t size,
                              int32_t width, int32_t height, int32_t stride, int format,
                              int32_t rotation);

/* ---- Models ---- */

/* `type` is a halfhash_type, here and below. Results: codes. */
int halfhash_object_encode(halfhash_object *model, int type, const void *rows, size_t size);

/* Takes an image. Results: x, y, size, angle and strength as floats for each keypoint; codes. */
int halfhash_object_extract(halfhash_object *model, int32_t n_keypoints);

/* Results of both: query, index and distance as int32 for each hit. A ratio of 0 turns its test
 * off. The first gives no more hits for a query than the database has codes. */
int halfhash_object_knn(halfhash_object *model, const void *queries, size_t queries_size,
                        const void *database, size_t database_size, int32_t k);
int halfhash_object_match(halfhash_object *model, const void *queries, size_t queries_size,
                          const void *database, size_t database_size, double ratio, int mutual,
                          int32_t max_distance);

/* ---- Indexes. Where ids are optional, a count of -1 stands for none. ---- */

/* Results: the rows' ids as int64. */
int halfhash_object_add_rows(halfhash_object *index, int type, const void *rows, size_t size,
                             const int64_t *ids, int32_t n_ids);
int halfhash_object_remove_rows(halfhash_object *index, const int64_t *ids, int32_t n_ids);

/* Results of both: ids as int64; distances as floats; and int32 offsets, between which each query's
 * lie. A query gets fewer than k only if there are no more rows. */
int halfhash_object_search(halfhash_object *index, int type, const void *queries, size_t size,
                           int32_t k, double effort, const int64_t *allowed, int32_t n_allowed);
int halfhash_object_within(halfhash_object *index, const void *codes, size_t size, int32_t radius);

/* ---- Galleries. A list of pictures is the first two results: for each its name's size, width,
 * height and a count as int32; and their names in UTF-8, one after another. ---- */

/* Results: every picture, with the count of its keypoints. */
int halfhash_object_pictures(halfhash_object *gallery);

/* Takes an image. Results: a list of the picture that it duplicates, if any; and as int32 its
 * number of keypoints, and whether it has too little texture. */
int halfhash_object_add_picture(halfhash_object *gallery, const char *name, size_t size);

/* A name that is not there is passed over. */
int halfhash_object_remove_picture(halfhash_object *gallery, const char *name, size_t size);

/* Takes an image. Results: the pictures seen, with the count of their inliers; and for each 8
 * floats of corners and 9 of its homography. To time the stages, `n_stages` from 1 to 3 stops after
 * extracting, searching or voting. All of them make 4. */
int halfhash_object_find(halfhash_object *gallery, int n_stages);

#ifdef __cplusplus
}
#endif

#endif
