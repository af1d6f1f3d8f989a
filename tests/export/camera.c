/* Cortex-M firmware that reads frame.raw, extracts its keypoints, and writes what it found to
 * found.raw. All its memory is static or on the stack, so the linker counts it. */
#include "halfhash_blob.h"
#include "halfhash_keypoints.h"
#include "halfhash_memory.h"

#include "firmware.h"

enum { WIDTH = 320, HEIGHT = 240, MOST = 300, N_BITS = 256 };

static uint8_t pixels[HEIGHT][WIDTH];
static uint8_t memory[HALFHASH_MEMORY_BASE(1) + HALFHASH_MEMORY_HALF(HALFHASH_ROW_BYTES, N_BITS)];
static uint8_t work[HALFHASH_EXTRACT_MEMORY(WIDTH, HEIGHT)];
static struct {
    uint32_t stack_bytes, count;
    halfhash_keypoint keypoints[MOST];
    uint8_t codes[MOST * N_BITS / 8];
} results;

static int extract(void) {
    halfhash_model model;
    const halfhash_encoder *encoder;
    const halfhash_image frame = {pixels, WIDTH, HEIGHT, WIDTH, HALFHASH_FORMAT_GREY};
    static halfhash_keypoints found = {MOST, results.keypoints, results.codes, NULL, 0};
    const int status = halfhash_model_open(&model, halfhash_blob, sizeof halfhash_blob) ||
                       halfhash_encoder_init(&encoder, memory, sizeof memory, &model, 0) ||
                       halfhash_extract(encoder, &frame, NULL, &found, work, sizeof work, 0);
    results.count = found.count;
    return status;
}

int main(void) {
    if (transfer(SYS_READ, open_file("frame.raw", READ_BYTES), pixels, sizeof pixels))
        return 1;
    paint_free_ram();
    if (extract())
        return 1;
    results.stack_bytes = stack_depth();
    return transfer(SYS_WRITE, open_file("found.raw", WRITE_BYTES), &results, sizeof results) != 0;
}
