/* As much of a core, and of two camera drivers, as the example sketches use. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#define PROGMEM

extern "C" {
void *malloc(size_t size);
void *memcpy(void *to, const void *from, size_t size);
void harness_write(const char *text);
void read_camera(void *pixels);
void setup();
void loop();
}

inline void delay(unsigned long) {}

static struct {
    void begin(long) {}
    void print(const char *text) { harness_write(text); }
    void print(size_t number) { print((int64_t)number); }
    void print(int32_t number) { print((int64_t)number); }
    void print(int64_t number) {
        if (number < 0)
            print("-"), number = -number;
        if (number > 9)
            print(number / 10);
        const char digit[] = {(char)('0' + number % 10), 0};
        print(digit);
    }
    void print(float number) { print((int64_t)(number * 1000)), print("e-3"); }
    template <class T> void println(T value) { print(value), print("\n"); }
} Serial __attribute__((unused));

static struct {
    void readFrame(void *pixels) { read_camera(pixels); }
} Camera __attribute__((unused));

struct camera_fb_t {
    uint8_t buf[320 * 240 * 2];
};

inline camera_fb_t *esp_camera_fb_get() {
    static camera_fb_t frame;
    read_camera(frame.buf);
    return &frame;
}

inline void esp_camera_fb_return(camera_fb_t *) {}
