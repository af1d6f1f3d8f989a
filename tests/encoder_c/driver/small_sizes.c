/* For an AVR, whose size_t has 16 bits: prints a 0 for each size that the runtime refuses to give.
 */
#include "halfhash_gallery.h"
#include "halfhash_index.h"

#include <avr/interrupt.h>
#include <avr/sleep.h>

static void put_char(char c) {
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = (uint8_t)c;
}

int main(void) {
    static const halfhash_index_settings settings = {NULL, 8, HALFHASH_METRIC_L2, 10};
    static const uint8_t pixels[1] = {0};
    const halfhash_image image = {pixels, 320, 240, 0, HALFHASH_FORMAT_GREY};
    halfhash_keypoints found = {0, NULL, NULL, NULL, 0};
    uint8_t memory[1];
    UCSR0B = 1 << TXEN0;
    put_char('<');
    put_char(halfhash_extract_size(320, 240) ? '1' : '0');
    put_char(halfhash_find_homography_size(2000) ? '1' : '0');
    put_char(halfhash_index_create_size(&settings, 0) ? '1' : '0');
    put_char((char)('0' - halfhash_extract(NULL, &image, NULL, &found, memory, 1, 0)));
    put_char('>');
    put_char('\n');
    cli();
    sleep_cpu();
    return 0;
}
