/* A bare board under QEMU, whose semihosting reaches the host's standard input and output.
 * It starts as the timing harness does. The slots, of SLOT_BYTES, lie from POOL up. */
#include "../../../encoder_c/harness/semihosting.h"
#include "platform.h"

static uintptr_t input, output;

static uintptr_t host_with(uintptr_t call, uintptr_t a, uintptr_t b, uintptr_t c) {
    const uintptr_t block[3] = {a, b, c};
    return semihost(call, (uintptr_t)block);
}

/* The host answers with the bytes that it did not move. */
static size_t transfer(uintptr_t call, uintptr_t file, const void *bytes, size_t size) {
    size_t left = size;
    for (size_t before = 0; left && left != before;) {
        before = left;
        left = host_with(call, file, (uintptr_t)bytes + size - left, left);
    }
    return size - left;
}

size_t platform_read(void *bytes, size_t size) { return transfer(SYS_READ, input, bytes, size); }
void platform_write(const void *bytes, size_t size) { transfer(SYS_WRITE, output, bytes, size); }

uint8_t *platform_buffer(int slot, size_t size, uint32_t offset) {
    static const size_t room[SLOTS] = {SLOT_BYTES};
    uintptr_t start = POOL;
    for (int i = 0; i < slot; i++)
        start += room[i];
    if (size + AT_END > room[slot])
        semihost_exit(1);
    return (uint8_t *)start + offset;
}

int main(void) {
    input = host_with(SYS_OPEN, (uintptr_t)"/dev/stdin", 1, 10);
    output = host_with(SYS_OPEN, (uintptr_t)"/dev/stdout", 5, 11);
    drive();
    return 0;
}
