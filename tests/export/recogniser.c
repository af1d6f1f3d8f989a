/* Cortex-M firmware that finds a gallery's pictures in each frame of frame.raw, and writes them to
 * found.raw. All its memory is static or on the stack, so the linker counts it. */
#include "halfhash_blob.h"

#include "firmware.h"

enum { WIDTH = 320, HEIGHT = 240 };

static uint8_t pixels[HEIGHT][WIDTH];
static uint8_t memory[HALFHASH_OPEN_MEMORY], work[HALFHASH_WORK_MEMORY(WIDTH, HEIGHT)];
static halfhash_sighting seen[HALFHASH_MAX_SIGHTINGS];
static const halfhash_image frame = {pixels, WIDTH, HEIGHT, WIDTH, HALFHASH_FORMAT_GREY};

int main(void) {
    const uintptr_t in = open_file("frame.raw", READ_BYTES);
    const uintptr_t out = open_file("found.raw", WRITE_BYTES);
    paint_free_ram();
    const halfhash_gallery *gallery;
    if (halfhash_gallery_open(&gallery, memory, sizeof memory, halfhash_blob, sizeof halfhash_blob,
                              halfhash_cpu_features()))
        return 1;
    while (!transfer(SYS_READ, in, pixels, sizeof pixels)) {
        size_t count;
        if (halfhash_gallery_find(gallery, &frame, seen, HALFHASH_MAX_SIGHTINGS, &count, work,
                                  sizeof work))
            return 1;
        transfer(SYS_WRITE, out, &count, 4);
        for (const halfhash_sighting *one = seen; one < seen + count; one++) {
            transfer(SYS_WRITE, out, one->corners, sizeof one->corners);
            transfer(SYS_WRITE, out, &one->picture.name_size, 4);
            transfer(SYS_WRITE, out, one->picture.name, one->picture.name_size);
        }
    }
    const uint32_t depth = stack_depth();
    return transfer(SYS_WRITE, out, &depth, sizeof depth) != 0;
}
