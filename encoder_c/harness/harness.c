/* Checks this device's codes against the host's, times each kernel, and prints JSON.
 * Link it with the whole runtime, one platform file and harness_data.c. For a pixel model, define
 * HARNESS_PIXELS to check and time extraction too. For a gallery, define HARNESS_GALLERY. */
#include "harness.h"

#include "halfhash.h"

#ifdef HARNESS_PIXELS
#include "../src/keypoints/stages.h"
#endif
#ifdef HARNESS_GALLERY
#include "../src/gallery/stages.h"
#endif

enum { FORMAT_VERSION = 1, MAX_KERNELS = 3, N_SAMPLES = 15 };

/* In ticks, which are taken to be between about 1 ns and 100 ns. */
#define SAMPLE_TICKS 2000000u
#define WARM_UP_TICKS 20000000u

/* An emulator logs all that it runs, so it gets fewer rows. These fill any Arm kernel's tile. */
enum { COUNTED_ROWS = 16 };

static const harness_inputs *const data = &harness_data;
static halfhash_model model, projection;
static const halfhash_encoder *encoder;
static uint32_t cpu;
static size_t n_rows, n_codes, n_matches;
static int is_counted;

/* The first error of any call, or NULL. */
static const char *error;

static void require(int status) {
    if (status != HALFHASH_OK && !error)
        error = halfhash_strerror(status);
}

/* JSON */

static void write_digits(uint64_t value, unsigned base, int width) {
    char text[21], *first = text + sizeof text;
    *--first = 0;
    for (; value || width > 0; value /= base, width--)
        *--first = "0123456789abcdef"[value % base];
    harness_write(first);
}

static void write_number(const char *before, uint64_t value) {
    harness_write(before);
    write_digits(value, 10, 1);
}

static void write_quotient(const char *before, uint64_t total, uint64_t count) {
    const uint64_t thousandths = (1000 * total + count / 2) / count;
    write_number(before, thousandths / 1000);
    harness_write(".");
    write_digits(thousandths % 1000, 10, 3);
}

static void write_text(const char *before, const char *text) {
    harness_write(before);
    harness_write("\"");
    harness_write(text);
    harness_write("\"");
}

static void write_kernel_name(void) {
    harness_write("\n    {\"name\": \"");
    harness_write(halfhash_encoder_kernel(encoder));
    harness_write(cpu & HALFHASH_CPU_NEON_DOT ? "+dot\"" : "\"");
}

/* The jobs */

static void prepare(const halfhash_model *which) {
    require(halfhash_encoder_init(&encoder, data->memory, data->memory_size, which, cpu));
}

static void encode_rows(size_t first, size_t count) {
    const size_t offset = first * halfhash_model_features(&model);
    uint8_t *codes = data->codes + first * halfhash_model_bytes(&model);
    const void *rows = data->rows;
    if (data->type == HARNESS_UINT8)
        require(halfhash_encode_u8(encoder, (const uint8_t *)rows + offset, count, 0, codes));
    else if (data->type == HARNESS_INT8)
        require(halfhash_encode_i8(encoder, (const int8_t *)rows + offset, count, 0, codes));
    else if (data->type == HARNESS_INT16)
        require(halfhash_encode_i16(encoder, (const int16_t *)rows + offset, count, 0, codes));
    else
        require(halfhash_encode_f32(encoder, (const float *)rows + offset, count, 0, codes));
}

static void encode_batch(void) { encode_rows(0, n_rows); }

static void encode_singly(void) {
    for (size_t row = 0; row < n_rows; row++)
        encode_rows(row, 1);
}

/* Rows of any type are read as bytes, which are the int8 projection's fastest input. */
static void project(void) {
    require(halfhash_encode_u8(encoder, (const uint8_t *)data->rows, n_rows, 0, data->codes));
}

static void match_first(size_t count) {
    require(halfhash_match(data->queries, count, data->database, count,
                           halfhash_model_bytes(&model), NULL, (halfhash_hit *)data->hits,
                           &n_matches, cpu));
}

static void match(void) { match_first(n_codes); }

static void idle(void) {}

#ifdef HARNESS_PIXELS
static const harness_frame_inputs *const frame = &harness_frame;
static halfhash_keypoints found;
static int last_stage;

static void extract(void) {
    const halfhash_image image = {frame->pixels, frame->width, frame->height, frame->width,
                                  HALFHASH_FORMAT_GREY};
    found.capacity = frame->n_keypoints;
    found.keypoints = (halfhash_keypoint *)frame->keypoints;
    found.codes = frame->codes;
    const keypoints_part part = {last_stage, 0};
    require(halfhash_keypoints_extract_part(&part, encoder, &image, NULL, &found, frame->memory,
                                            frame->memory_size, cpu));
}
#endif

#ifdef HARNESS_GALLERY
static const harness_gallery_inputs *const scene = &harness_gallery;
static const halfhash_gallery *gallery;
static halfhash_sighting sightings[HALFHASH_MAX_SIGHTINGS];
static size_t n_sightings;
static int last_find_stage;

static void open_gallery(void) {
    require(halfhash_gallery_open(&gallery, scene->memory, scene->memory_size, scene->file,
                                  scene->file_size, cpu));
}

static void find(void) {
    const halfhash_image image = {scene->pixels, scene->width, scene->height, scene->width,
                                  HALFHASH_FORMAT_GREY};
    require(halfhash_gallery_find_until(last_find_stage, gallery, &image, sightings,
                                        HALFHASH_MAX_SIGHTINGS, &n_sightings, scene->work,
                                        scene->work_size));
}
#endif

/* Checks */

static size_t count_wrong_codes(void (*encode)(void)) {
    const size_t n_bytes = halfhash_model_bytes(&model);
    for (size_t i = 0; i < n_rows * n_bytes; i++)
        data->codes[i] = (uint8_t)~data->host_codes[i]; /* so that a byte left unwritten is wrong */
    encode();
    size_t wrong = 0;
    for (size_t start = 0; start < n_rows * n_bytes; start += n_bytes) {
        int differing = 0;
        for (size_t i = start; i < start + n_bytes; i++)
            differing |= (data->codes[i] ^ data->host_codes[i]) & data->sure_bits[i];
        wrong += differing != 0;
    }
    return wrong;
}

static size_t count_wrong_matches(void) {
    match_first(data->n_checked);
    const halfhash_hit *hits = (const halfhash_hit *)data->hits;
    size_t wrong = 0, next = 0;
    for (size_t query = 0; query < data->n_checked; query++) {
        const int is_found = next < n_matches && (size_t)hits[next].query == query;
        wrong += (is_found ? hits[next++].index : -1) != data->host_matches[query];
    }
    return wrong;
}

#ifdef HARNESS_PIXELS
/* A keypoint is wrong if it is missing, or if any field or any bit of its code differs. */
static size_t count_wrong_keypoints(void) {
    const size_t n_bytes = halfhash_model_bytes(&model);
    for (size_t i = 0; i < frame->n_keypoints; i++)
        ((halfhash_keypoint *)frame->keypoints)[i].size = 0;
    for (size_t i = 0; i < frame->n_keypoints * n_bytes; i++)
        frame->codes[i] = (uint8_t)~frame->host_codes[i];
    last_stage = KEYPOINTS_ENCODE;
    extract();
    size_t wrong = frame->n_keypoints - found.count;
    for (size_t k = 0; k < found.count; k++) {
        const halfhash_keypoint *ours = &found.keypoints[k];
        const float *host = frame->host_keypoints + 5 * k;
        int differs = ours->x != host[0] || ours->y != host[1] || ours->size != host[2] ||
                      ours->angle != host[3] || ours->strength != host[4];
        for (size_t i = k * n_bytes; i < (k + 1) * n_bytes; i++)
            differs |= frame->codes[i] != frame->host_codes[i];
        wrong += (size_t)differs;
    }
    return wrong;
}
#endif

#ifdef HARNESS_GALLERY
/* A sighting is wrong if it is missing or extra, has another name, or has a corner more than 0.1
 * pixel from the host's. */
static size_t count_wrong_sightings(void) {
    open_gallery();
    last_find_stage = GALLERY_VERIFY;
    find();
    const size_t both = n_sightings < scene->n_sightings ? n_sightings : scene->n_sightings;
    size_t wrong = n_sightings + scene->n_sightings - 2 * both;
    for (size_t k = 0; k < both; k++) {
        const halfhash_picture *picture = &sightings[k].picture;
        const int32_t *start = scene->host_name_starts + k;
        int differs = picture->name_size != (size_t)(start[1] - start[0]);
        for (size_t i = 0; i < picture->name_size && !differs; i++)
            differs = (uint8_t)picture->name[i] != scene->host_names[(size_t)start[0] + i];
        for (size_t i = 0; i < 4; i++) {
            const float *host = scene->host_corners + 8 * k + 2 * i;
            const float x = sightings[k].corners[i].x - host[0];
            const float y = sightings[k].corners[i].y - host[1];
            differs |= !(x * x + y * y <= 0.01f);
        }
        wrong += (size_t)differs;
    }
    return wrong;
}
#endif

static int check_kernel(void) {
    prepare(&model);
    const size_t in_batch = count_wrong_codes(encode_batch);
    const size_t singly = count_wrong_codes(encode_singly);
    const size_t matches = count_wrong_matches();
    write_kernel_name();
    write_number(", \"wrong_codes\": ", in_batch > singly ? in_batch : singly);
    write_number(", \"wrong_matches\": ", matches);
    size_t wrong = in_batch + singly + matches;
#ifdef HARNESS_PIXELS
    const size_t keypoints = count_wrong_keypoints();
    write_number(", \"wrong_keypoints\": ", keypoints);
    wrong += keypoints;
#endif
#ifdef HARNESS_GALLERY
    const size_t pictures = count_wrong_sightings();
    write_number(", \"wrong_sightings\": ", pictures);
    wrong += pictures;
#endif
    harness_write("}");
    return wrong == 0;
}

static int clock_runs(void) {
    const uint64_t start = harness_clock();
    for (uint32_t i = 0; i < 1000000; i++)
        if (harness_clock() != start)
            return 1;
    return 0;
}

/* Measuring */

/* An emulator's log is searched for the addresses of these two. Their bodies differ, so that no
 * linker folds them into one. */
static volatile int is_inside;
static void begin(void) { is_inside = 1; }
static void end(void) { is_inside = 0; }

static void write_address(const char *before, void (*function)(void)) {
#ifdef __arm__
    write_number(before, (uintptr_t)function & ~(uintptr_t)1); /* without the Thumb bit */
#else
    write_number(before, (uintptr_t)function);
#endif
}

/* Volatile pointers keep each call a call, so that the overhead is that of idle() exactly. */
static void count(void (*job)(void)) {
    void (*volatile const steps[])(void) = {begin, job, end};
    for (volatile int i = 0; i < 3; i++)
        steps[i]();
}

static uint64_t ticks_for(void (*job)(void), uint32_t repeats) {
    const uint64_t start = harness_clock();
    for (uint32_t i = 0; i < repeats; i++)
        job();
    return harness_clock() - start;
}

/* Warms the caches and the clock speed, and returns how many calls fill a sample. */
static uint32_t warm_up(void (*job)(void)) {
    uint32_t repeats = 1;
    for (uint64_t spent = 0; spent < WARM_UP_TICKS;) {
        const uint64_t ticks = ticks_for(job, repeats);
        if (ticks < SAMPLE_TICKS)
            repeats *= 2;
        spent += ticks;
    }
    return repeats;
}

static void measure(const char *key, void (*job)(void), size_t n_items) {
    write_text(",\n     ", key);
    if (is_counted) {
        count(job);
        write_number(": {\"items\": ", n_items);
    } else {
        const uint32_t repeats = warm_up(job);
        uint64_t sorted[N_SAMPLES];
        for (int n = 0; n < N_SAMPLES; n++) {
            const uint64_t ticks = ticks_for(job, repeats);
            int place = n;
            for (; place > 0 && sorted[place - 1] > ticks; place--)
                sorted[place] = sorted[place - 1];
            sorted[place] = ticks;
        }
        const uint64_t items = (uint64_t)repeats * n_items;
        write_quotient(": {\"median\": ", sorted[N_SAMPLES / 2], items);
        write_quotient(", \"spread\": ", sorted[3 * N_SAMPLES / 4] - sorted[N_SAMPLES / 4], items);
    }
    harness_write("}");
}

static void measure_kernel(void) {
    prepare(&model);
    write_kernel_name();
    write_text(", \"search_kernel\": ", halfhash_search_kernel(cpu));
    measure("batch", encode_batch, n_rows);
    measure("single", encode_singly, n_rows);
    if (data->projection) {
        prepare(&projection);
        measure("projection", project, n_rows);
    }
    measure("match", match, n_codes * n_codes);
#ifdef HARNESS_PIXELS
    static const char *const stages[] = {"until_pyramid", "until_detect", "until_select",
                                         "until_describe", "until_encode"};
    prepare(&model);
    for (last_stage = KEYPOINTS_PYRAMID; last_stage <= KEYPOINTS_ENCODE; last_stage++)
        measure(stages[last_stage], extract, 1);
#endif
#ifdef HARNESS_GALLERY
    static const char *const find_stages[] = {"find_until_extract", "find_until_search",
                                              "find_until_vote", "find_until_verify"};
    open_gallery();
    for (last_find_stage = GALLERY_EXTRACT; last_find_stage <= GALLERY_VERIFY; last_find_stage++)
        measure(find_stages[last_find_stage], find, 1);
#endif
    harness_write("}");
}

/* The portable kernels, then the vector ones that most such CPUs have, then this CPU's best. */
static int list_masks(uint32_t masks[MAX_KERNELS]) {
    const uint32_t all = halfhash_cpu_features() | harness_os_features();
    const uint32_t newer = HALFHASH_CPU_AVX512 | HALFHASH_CPU_AVX512_VBMI |
                           HALFHASH_CPU_AVX512_VNNI | HALFHASH_CPU_AVX512_VPOPCNTDQ |
                           HALFHASH_CPU_NEON_DOT;
    int n_masks = 0;
    masks[n_masks++] = 0;
    if (all & ~newer)
        masks[n_masks++] = all & ~newer;
    if (all & newer)
        masks[n_masks++] = all;
    return n_masks;
}

static void write_setting(void) {
    static const char *const types[] = {"uint8", "int8", "int16", "float32"};
    write_number("{\n  \"halfhash_harness\": ", FORMAT_VERSION);
    harness_write(",\n  \"fingerprint\": \"0x");
    write_digits(halfhash_model_fingerprint(&model), 16, 16);
    write_number("\",\n  \"n_features\": ", halfhash_model_features(&model));
    write_number(",\n  \"n_bits\": ", halfhash_model_bits(&model));
    write_text(",\n  \"dtype\": ", types[data->type]);
    write_number(",\n  \"n_rows\": ", n_rows);
    write_number(",\n  \"n_codes\": ", n_codes);
#ifdef HARNESS_PIXELS
    write_number(",\n  \"frame\": {\"width\": ", frame->width);
    write_number(", \"height\": ", frame->height);
    write_number(", \"n_keypoints\": ", frame->n_keypoints);
    harness_write("}");
#endif
#ifdef HARNESS_GALLERY
    open_gallery();
    write_number(",\n  \"gallery\": {\"n_pictures\": ", halfhash_gallery_count(gallery));
    write_number(", \"width\": ", scene->width);
    write_number(", \"height\": ", scene->height);
    write_number(", \"n_sightings\": ", scene->n_sightings);
    harness_write("}");
#endif
    write_text(",\n  \"unit\": ", is_counted ? "instructions" : harness_clock_unit);
}

int main(void) {
    uint32_t masks[MAX_KERNELS];
    const int n_masks = list_masks(masks);
    is_counted = harness_is_counted();
    n_rows = is_counted && data->n_rows > COUNTED_ROWS ? (size_t)COUNTED_ROWS : data->n_rows;
    n_codes = is_counted ? data->n_checked : data->n_codes;
    require(halfhash_model_open(&model, data->model, data->model_size));
    if (data->projection)
        require(halfhash_model_open(&projection, data->projection, data->projection_size));
    write_setting();

    int is_correct = 1;
    harness_write(",\n  \"checks\": [");
    for (int i = 0; i < n_masks && !error; i++) {
        harness_write(i ? "," : "");
        cpu = masks[i];
        is_correct &= check_kernel();
    }
    is_correct &= !error;
    harness_write(is_correct ? "],\n  \"correct\": true" : "],\n  \"correct\": false");

    if (is_counted) {
        write_address(",\n  \"begin\": ", begin);
        write_address(", \"end\": ", end);
        count(idle);
    } else if (!error && !clock_runs()) {
        error = "the clock does not advance: port harness_clock to a timer of this device";
    }
    harness_write(",\n  \"kernels\": [");
    for (int i = 0; i < n_masks && is_correct && !error; i++) {
        harness_write(i ? "," : "");
        cpu = masks[i];
        measure_kernel();
    }
    harness_write("]");
    if (error)
        write_text(",\n  \"error\": ", error);
    harness_write("\n}\n");
    return error ? 2 : !is_correct;
}
