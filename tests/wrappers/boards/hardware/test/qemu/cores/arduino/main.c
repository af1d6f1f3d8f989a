/* Runs loop() twice. The camera gives the host's files 0.raw and 1.raw in turn. */
#include "platform_cortex_m.c"

void setup(void);
void loop(void);

void *malloc(size_t size) {
    static uint8_t heap[256 << 10];
    return size <= sizeof heap ? heap : NULL;
}

void *memcpy(void *to, const void *from, size_t size) {
    while (size--)
        ((volatile uint8_t *)to)[size] = ((const uint8_t *)from)[size];
    return to;
}

void *memset(void *to, int value, size_t size) {
    while (size--)
        ((volatile uint8_t *)to)[size] = (uint8_t)value;
    return to;
}

void read_camera(void *pixels) {
    static char name[] = "0.raw";
    const uintptr_t opening[] = {(uintptr_t)name, 1, sizeof name - 1};
    const uintptr_t reading[] = {semihost(SYS_OPEN, (uintptr_t)opening), (uintptr_t)pixels,
                                 320 * 240 * 2};
    semihost(SYS_READ, (uintptr_t)reading);
    name[0]++;
}

int main(void) {
    setup();
    loop();
    loop();
    return 0;
}
