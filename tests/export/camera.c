/* Cortex-M firmware that reads frame.raw, extracts its keypoints, and writes what it found to
 * found.raw. All its memory is static or on the stack, so the linker counts it. */
#include "halfhash_blob.h"
#include "halfhash_keypoints.h"
#include "halfhash_memory.h"
#include "semihosting.h"

enum { WIDTH = 320, HEIGHT = 240, MOST = 300, N_BITS = 256 };
enum { READ_BYTES = 1, WRITE_BYTES = 5 }; /* modes of SYS_OPEN */
#define PAINT 0x5AC3A53Cu

static uint8_t pixels[HEIGHT][WIDTH];
static uint8_t memory[HALFHASH_MEMORY_BASE(1) + HALFHASH_MEMORY_HALF(HALFHASH_ROW_BYTES, N_BITS)];
static uint8_t work[HALFHASH_EXTRACT_MEMORY(WIDTH, HEIGHT)];
static struct {
    uint32_t stack_bytes, count;
    halfhash_keypoint keypoints[MOST];
    uint8_t codes[MOST * N_BITS / 8];
} results;

extern uint32_t bss_end[], RAM_END[];

static uintptr_t transfer(uintptr_t call, const char name[10], uintptr_t mode, void *data,
                          size_t size) {
    const uintptr_t file[] = {(uintptr_t)name, mode, 9};
    const uintptr_t request[] = {semihost(SYS_OPEN, (uintptr_t)file), (uintptr_t)data, size};
    return semihost(call, (uintptr_t)request);
}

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
    if (transfer(SYS_READ, "frame.raw", READ_BYTES, pixels, sizeof pixels))
        return 1;
    /* Paint the free RAM. The lowest word that loses its paint is as deep as the stack went. */
    volatile uint32_t *word, *top;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    for (word = bss_end; word < top; word++)
        *word = PAINT;
    if (extract())
        return 1;
    for (word = bss_end; *word == PAINT;)
        word++;
    results.stack_bytes = (uintptr_t)RAM_END - (uintptr_t)word;
    return transfer(SYS_WRITE, "found.raw", WRITE_BYTES, &results, sizeof results) != 0;
}
