/* The C functions that the bindings need besides the runtime's public ones. */
#include "halfhash_gallery.h"
#include "halfhash_index.h"
#include "halfhash_keypoints.h"

uint32_t glue_cpu_features(void);

/* This build's kernels, slowest first. The last entry has no name. */
typedef struct {
    const char *name;
    uint32_t needs;
} glue_kernel;
const glue_kernel *glue_kernels(void);

/* Below, `type` is 0 for uint8, 1 for int8, 2 for int16 and 3 for float32. */

/* The largest magnitude in up to eight evenly spaced rows. */
float glue_magnitude(int type, const void *rows, size_t n_rows, size_t stride, size_t n_features);

/* Calls the runtime's encode function for `type`. Floats are checked for NaN and infinity. */
int glue_encode(const halfhash_encoder *encoder, int type, const void *rows, size_t n_rows,
                size_t stride, uint8_t *codes);

/* Encodes each row with its own unchecked call, so that single calls can be timed from C. */
int glue_encode_singly(const halfhash_encoder *encoder, int type, const void *rows, size_t n_rows,
                       size_t stride, uint8_t *codes, size_t n_bytes);

/* The bytes that an opened index or gallery takes of its file. */
size_t glue_index_file_size(const halfhash_index *index);
size_t glue_gallery_file_size(const halfhash_gallery *gallery);

int glue_gallery_has(const halfhash_gallery *gallery, const char *name, size_t name_size);

/* Of all its names together. */
size_t glue_gallery_name_bytes(const halfhash_gallery *gallery);

/* Gives the picture that was just added the size that it had before Python shrank it. */
void glue_gallery_resize_last(halfhash_gallery *gallery, size_t width, size_t height);

/* halfhash_gallery_find, without the stages after `last_stage`. */
int glue_find_until(int last_stage, const halfhash_gallery *gallery, const halfhash_image *frame,
                    halfhash_sighting *sightings, size_t capacity, size_t *count, void *memory,
                    size_t size);

/* halfhash_extract, without the stages after `last_stage`. */
int glue_extract_until(int last_stage, const halfhash_encoder *encoder, const halfhash_image *image,
                       const halfhash_image *mask, halfhash_keypoints *found, void *memory,
                       size_t size, uint32_t cpu);

/* An autoencoder's decoder, outside any index. Memory may have any alignment. */
int glue_has_decoder(const halfhash_model *model);
size_t glue_decoder_size(const halfhash_model *model, uint32_t cpu);
const void *glue_decoder_init(void *memory, const halfhash_model *model, uint32_t cpu);
size_t glue_decoder_work_size(const halfhash_model *model);

void glue_refine(const void *decoder, const halfhash_model *model, void *work, int type,
                 const void *rows, size_t n_rows, size_t stride, uint8_t *codes);
