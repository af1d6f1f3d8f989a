/* The keypoints of frames and pictures, in the forms that the gallery keeps and compares. */
#include "frame.h"

static void gallery_set_extent(gallery_extent *extent, uint32_t width, uint32_t height,
                               uint32_t side) {
    const float longer = (float)(width > height ? width : height);
    extent->half_width = (float)width / longer;
    extent->half_height = (float)height / longer;
    extent->pixel = 2 / (float)side;
}

static void gallery_picture_extent(const halfhash_gallery *gallery, size_t picture,
                                   gallery_extent *extent) {
    gallery_set_extent(extent, gallery_field(gallery, picture, GALLERY_WIDTH),
                       gallery_field(gallery, picture, GALLERY_HEIGHT),
                       gallery_field(gallery, picture, GALLERY_SIDE));
}

/* Extracts from the levels whose longer side is `max_side` or less. Finer detail would crowd out
 * what the other image can show. */
static int gallery_extract(gallery_frame *frame, const halfhash_image *image, size_t max_side,
                           size_t n_keypoints) {
    keypoints_part part = {KEYPOINTS_ENCODE, 0};
    size_t side = 2 * core_max_size(image->width, image->height) / 3;
    size_t shorter = 2 * core_min_size(image->width, image->height) / 3;
    /* A narrow image keeps a few levels, which end at 24 pixels. */
    for (; side > max_side && shorter > 80; side = 2 * side / 3, shorter = 2 * shorter / 3)
        part.first_level++;
    frame->distance_scale = 128 / (float)(uint32_t)halfhash_model_bits(&frame->gallery->model);
    frame->first_level = part.first_level;
    frame->side = (uint32_t)core_max_size(side, 1);
    frame->found.capacity = n_keypoints;
    gallery_set_extent(&frame->extent, (uint32_t)image->width, (uint32_t)image->height,
                       frame->side);
    return halfhash_keypoints_extract_part(&part, frame->gallery->encoder, image, NULL,
                                           &frame->found, frame->extracting, frame->extracting_size,
                                           frame->gallery->cpu);
}

static void gallery_read_keypoint(const gallery_frame *frame, const halfhash_image *image,
                                  size_t at, gallery_feature *feature) {
    const halfhash_keypoint *keypoint = &frame->found.keypoints[at];
    const float scale = 2 / (float)(uint32_t)core_max_size(image->width, image->height);
    feature->at.x = (keypoint->x + 0.5f) * scale - frame->extent.half_width;
    feature->at.y = (keypoint->y + 0.5f) * scale - frame->extent.half_height;
    feature->angle = (uint8_t)(int32_t)(keypoint->angle * (256.0f / 360));
    /* The first level's keypoints have a size of 16.5, and each level's are half as large again. */
    size_t level = 0;
    for (float size = 20; size < keypoint->size; size *= 1.5f)
        level++;
    feature->level = (uint8_t)core_min_size(level - frame->first_level, GALLERY_LEVELS - 1);
    feature->code = (uint16_t)at;
}

/* In whole numbers, so that every CPU stores the same place. */
static uint32_t gallery_place(const gallery_frame *frame, const halfhash_image *image, size_t at) {
    const halfhash_keypoint *keypoint = &frame->found.keypoints[at];
    const uint32_t x = 4 * (uint32_t)(int32_t)(keypoint->x * 256) + 512,
                   y = 4 * (uint32_t)(int32_t)(keypoint->y * 256) + 512;
    gallery_feature feature;
    gallery_read_keypoint(frame, image, at, &feature);
    return x / (uint32_t)image->width | y / (uint32_t)image->height << GALLERY_Y_SHIFT |
           (uint32_t)feature.angle / 4 << GALLERY_ANGLE_SHIFT |
           (uint32_t)feature.level << GALLERY_LEVEL_SHIFT;
}

static void gallery_read_place(uint32_t place, const gallery_extent *extent,
                               gallery_feature *feature) {
    feature->at.x = ((float)(int32_t)(place & 1023) - 511.5f) * (extent->half_width / 512);
    feature->at.y =
        ((float)(int32_t)(place >> GALLERY_Y_SHIFT & 1023) - 511.5f) * (extent->half_height / 512);
    feature->angle = (uint8_t)((place >> GALLERY_ANGLE_SHIFT & 63) * 4 + 2);
    feature->level = (uint8_t)(place >> GALLERY_LEVEL_SHIFT);
}

/* A column or a row of the grid. The nearest stands for any beyond it. */
static size_t gallery_cell(float coordinate) {
    const float cell = (coordinate + 1) * (GALLERY_GRID / 2);
    return cell > 0 ? (size_t)(int32_t)gallery_min(cell, GALLERY_GRID - 1) : 0;
}

/* Sorts the frame's features into the grid. */
static void gallery_sort_features(gallery_frame *frame, const halfhash_image *image) {
    uint16_t *starts = frame->cell_starts, *cells = frame->links;
    core_fill_bytes(starts, 0, (GALLERY_GRID * GALLERY_GRID + 1) * sizeof *starts);
    for (size_t at = 0; at < frame->found.count; at++) {
        gallery_feature feature;
        gallery_read_keypoint(frame, image, at, &feature);
        cells[at] =
            (uint16_t)(gallery_cell(feature.at.y) * GALLERY_GRID + gallery_cell(feature.at.x));
        starts[cells[at]]++;
    }
    for (size_t cell = 0; cell < GALLERY_GRID * GALLERY_GRID; cell++)
        starts[cell + 1] = (uint16_t)(starts[cell + 1] + starts[cell]);
    for (size_t at = frame->found.count; at--;) {
        frame->links[at] = --starts[cells[at]];
        gallery_read_keypoint(frame, image, at, &frame->features[frame->links[at]]);
    }
}
