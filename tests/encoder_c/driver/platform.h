/* What the test driver needs from the machine that it runs on. */
#include <stddef.h>
#include <stdint.h>

size_t platform_read(void *bytes, size_t size);
void platform_write(const void *bytes, size_t size);

/* A buffer that starts `offset` bytes after forbidden memory, or for AT_END ends right before it.
 * It lasts until its slot, from 0 to SLOTS - 1, is used again. */
enum { AT_END = 8, SLOTS = 8 };
uint8_t *platform_buffer(int slot, size_t size, uint32_t offset);

void drive(void);
