/* Prints each size of image for which HALFHASH_EXTRACT_MEMORY is too little, and then its value for
 * 320 x 240. It tries every length of one side with the other's lengths in the argument's steps. */
#include "halfhash_keypoints.h"

#include <stdio.h>
#include <stdlib.h>

static char frame_memory[HALFHASH_EXTRACT_MEMORY(320, 240)];

static void check(size_t width, size_t height) {
    if (HALFHASH_EXTRACT_MEMORY(width, height) < halfhash_extract_size(width, height))
        printf("%zux%zu\n", width, height);
}

int main(int argc, char **argv) {
    const size_t step = (size_t)atoi(argv[argc - 1]);
    for (size_t a = 0; a <= HALFHASH_MAX_SIDE; a++)
        for (size_t b = 0; b <= HALFHASH_MAX_SIDE; b += b < 64 ? 1 : step)
            check(a, b), check(b, a);
    printf("%zu\n", sizeof frame_memory);
}
