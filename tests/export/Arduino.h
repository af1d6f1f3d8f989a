/* As much of an Arduino core as a sketch needs to run once, here or on a simulated AVR. */
#include <stdio.h>

/* The real header has these too, and a library's header must survive them. */
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define bit(b) (1UL << (b))
#define word(w) ((unsigned)(w))

static struct {
    void begin(long) {}
    void print(const char *text) { printf("%s", text); }
    void print(long number) { printf("<%ld>", number); }
    void println(long number) { printf("<%ld>\n", number); }
} Serial;

inline void delay(unsigned long) {}

void setup();
void loop();
static void report_sensor(void);

#ifdef __AVR__
#include <avr/interrupt.h>
#include <avr/pgmspace.h>
#include <avr/sleep.h>

static int put(char c, FILE *) {
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = (uint8_t)c;
    return 0;
}
#else
#define PROGMEM
#endif

int main() {
#ifdef __AVR__
    UCSR0B = 1 << TXEN0;
    fdevopen(put, NULL);
#endif
    setup();
    loop();
    report_sensor();
#ifdef __AVR__
    cli();
    sleep_cpu();
#endif
}
