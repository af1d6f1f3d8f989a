/* Makes each level of the pyramid from the one before it, and searches its lines as they appear. */
#include "workspace.h"

/* For each halfhash_format. In YUYV, luma stands for all three channels. */
static const keypoints_channels keypoints_formats[] = {{1, 0, 0, 0}, {3, 0, 1, 2}, {3, 2, 1, 0},
                                                       {4, 0, 1, 2}, {4, 2, 1, 0}, {2, 0, 0, 0},
                                                       {2, 1, 0, 0}, {2, 0, 0, 0}};

static size_t keypoints_stride(const halfhash_image *image) {
    return image->stride ? image->stride : image->width * keypoints_formats[image->format].size;
}

/* Shrinks row y of the parent into the ring of shrunk lines. Pixels repeat past each end. */
static void keypoints_shrink_row(const keypoints_workspace *work, const halfhash_image *parent,
                                 size_t y, int filter) {
    const keypoints_channels *channels = &keypoints_formats[parent->format];
    const uint8_t *pixels = (const uint8_t *)parent->pixels + y * keypoints_stride(parent);
    const size_t width = parent->width;
    uint8_t *before = work->line, *line = before + KEYPOINTS_TAPS / 2;
    if (parent->format >= HALFHASH_FORMAT_RGB565_LE)
        keypoints_rgb565_to_grey(pixels, channels->red, width, line);
    else
        work->kernels.to_grey(pixels, channels, width, line);
    const uint8_t first = line[0], last = line[width - 1];
    for (size_t i = 0; i < KEYPOINTS_TAPS / 2; i++)
        before[i] = first, line[width + i] = last;
    work->kernels.filter_line(line, filter, 2 * width / 3, work->shrunk[y % KEYPOINTS_TAPS]);
}

/* Points to the shrunk lines that line y of a level needs, and makes those past *n_shrunk. */
static void keypoints_gather_lines(const keypoints_workspace *work, const halfhash_image *parent,
                                   size_t y, int filter, size_t *n_shrunk, const int16_t **lines) {
    const ptrdiff_t first = keypoints_first_tap(y);
    for (; (ptrdiff_t)*n_shrunk < first + KEYPOINTS_TAPS && *n_shrunk < parent->height; ++*n_shrunk)
        keypoints_shrink_row(work, parent, *n_shrunk, filter);
    for (ptrdiff_t tap = 0; tap < KEYPOINTS_TAPS; tap++) {
        const ptrdiff_t row = first + (y % 2 ? KEYPOINTS_TAPS - 1 - tap : tap);
        const size_t inside = core_min_size(row < 0 ? 0 : (size_t)row, parent->height - 1);
        lines[tap] = work->shrunk[inside % KEYPOINTS_TAPS];
    }
}

static void keypoints_make_level(keypoints_workspace *work, size_t index,
                                 const halfhash_image *parent, bool detect) {
    const keypoints_level *level = &work->levels[index];
    const size_t width = level->width;
    int16_t *const *exact = work->exact;
    int32_t *const *responses = work->responses;
    const int filter = index ? KEYPOINTS_NARROW : KEYPOINTS_WIDE;
    size_t n_shrunk = 0;
    for (size_t y = 0; y < level->height; y++) {
        const size_t newest = y % 3, oldest = (y + 1) % 3, middle = (y + 2) % 3;
        const int16_t *lines[KEYPOINTS_TAPS];
        keypoints_gather_lines(work, parent, y, filter, &n_shrunk, lines);
        work->kernels.filter_columns(lines, filter, width, exact[newest],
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

/* It searches the levels from `first_searched` on. */
static void keypoints_make_pyramid(keypoints_workspace *work, size_t first_searched) {
    keypoints_start_candidates(work);
    keypoints_make_level(work, 0, work->image, first_searched == 0);
    for (size_t index = 1; index < work->n_levels; index++) {
        const keypoints_level *last = &work->levels[index - 1];
        const halfhash_image parent = {work->pyramid + last->offset, last->width, last->height,
                                       last->width, HALFHASH_FORMAT_GREY};
        keypoints_make_level(work, index, &parent, first_searched <= index);
    }
    keypoints_drop_weakest(work);
}
