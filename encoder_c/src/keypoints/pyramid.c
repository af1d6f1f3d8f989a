/* Makes each level of the pyramid from the one before it, and searches its lines as they appear. */
#include "workspace.h"

/* For each halfhash_format. In YUYV, luma stands for all three channels. */
static const keypoints_channels keypoints_formats[] = {{1, 0, 0, 0}, {3, 0, 1, 2}, {3, 2, 1, 0},
                                                       {4, 0, 1, 2}, {4, 2, 1, 0}, {2, 0, 0, 0},
                                                       {2, 1, 0, 0}, {2, 0, 0, 0}};

static size_t keypoints_stride(const halfhash_image *image) {
    return image->stride ? image->stride : image->width * keypoints_formats[image->format].size;
}

static void keypoints_convert_row(const keypoints_workspace *work, size_t y, uint8_t *grey) {
    const halfhash_image *image = work->image;
    const keypoints_channels *channels = &keypoints_formats[image->format];
    const uint8_t *pixels = (const uint8_t *)image->pixels + y * keypoints_stride(image);
    if (image->format >= HALFHASH_FORMAT_RGB565_LE)
        keypoints_rgb565_to_grey(pixels, channels->red, image->width, grey);
    else
        work->kernels.to_grey(pixels, channels, image->width, grey);
}

/* Leaves in work->line the parent's rows that line y needs, weighed into one. A colour image turns
 * grey in a ring of rows, and *n_converted counts those done. Pixels repeat past each edge. */
static void keypoints_filter_parent(keypoints_workspace *work, const halfhash_image *parent,
                                    int filter, size_t y, size_t *n_converted) {
    const size_t width = parent->width, stride = keypoints_stride(parent);
    const uint8_t *rows[KEYPOINTS_TAPS];
    for (size_t tap = 0; tap < KEYPOINTS_TAPS; tap++) {
        const ptrdiff_t wanted = keypoints_first_tap(y) + (ptrdiff_t)tap;
        const size_t row = wanted < 0 ? 0 : core_min_size((size_t)wanted, parent->height - 1);
        const uint8_t **slot = &rows[y % 2 ? KEYPOINTS_TAPS - 1 - tap : tap];
        if (parent->format == HALFHASH_FORMAT_GREY) {
            *slot = (const uint8_t *)parent->pixels + row * stride;
            continue;
        }
        uint8_t *grey = work->grey + row % KEYPOINTS_TAPS * width;
        if (row == *n_converted)
            keypoints_convert_row(work, (*n_converted)++, grey);
        *slot = grey;
    }
    uint8_t *line = work->line;
    work->kernels.filter_columns(rows, filter, width, line);
    uint8_t *before = line - KEYPOINTS_TAPS / 2;
    const uint8_t first = line[0], last = line[width - 1];
    for (size_t i = 0; i < KEYPOINTS_TAPS / 2; i++)
        before[i] = first, line[width + i] = last;
}

static void keypoints_make_level(keypoints_workspace *work, size_t index,
                                 const halfhash_image *parent, bool detect) {
    const keypoints_level *level = &work->levels[index];
    const size_t width = level->width;
    int16_t *const *exact = work->exact;
    int32_t *const *responses = work->responses;
    const int filter = index ? KEYPOINTS_NARROW : KEYPOINTS_WIDE;
    size_t n_converted = 0;
    for (size_t y = 0; y < level->height; y++) {
        const size_t newest = y % 3, oldest = (y + 1) % 3, middle = (y + 2) % 3;
        keypoints_filter_parent(work, parent, filter, y, &n_converted);
        work->kernels.filter_line(work->line, filter, width, exact[newest],
                                  work->pyramid + level->offset + y * width);
        /* This line completes the responses of the last, and so the maxima of the one before. */
        if (!detect || y < KEYPOINTS_BORDER || y - 2 + KEYPOINTS_BORDER >= level->height)
            continue;
        work->kernels.respond(exact[oldest], exact[middle], exact[newest], width,
                              responses[newest]);
        if (y - 2 >= KEYPOINTS_BORDER)
            keypoints_add_candidates(work, index, y - 2, responses[oldest], responses[middle],
                                     responses[newest]);
    }
}

static void keypoints_make_pyramid(keypoints_workspace *work, bool detect) {
    keypoints_start_candidates(work);
    keypoints_make_level(work, 0, work->image, detect);
    for (size_t index = 1; index < work->n_levels; index++) {
        const keypoints_level *last = &work->levels[index - 1];
        const halfhash_image parent = {work->pyramid + last->offset, last->width, last->height,
                                       last->width, HALFHASH_FORMAT_GREY};
        keypoints_make_level(work, index, &parent, detect);
    }
    keypoints_drop_weakest(work);
}
