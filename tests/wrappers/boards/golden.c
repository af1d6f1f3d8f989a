/* Runs the golden cases through an index's package and a gallery's. Each result is a line of
 * hexadecimal. test_golden.py writes cases.h, which holds the inputs and `run_cases`. */
#include "harness.h"
#include "notes.h"
#include "posters.h"
#include "semihosting.h"

#define MUST(call) ((call) ? harness_write("Failed: " #call "\n"), semihost_exit(1) : (void)0)

static uint8_t memory[1 << 18], work[1 << 20], copy[1 << 19], out[1 << 18];

static void emit(const void *data, size_t size) {
    for (const uint8_t *byte = data; size--; byte++) {
        const char digits[] = {"0123456789abcdef"[*byte >> 4], "0123456789abcdef"[*byte & 15], 0};
        harness_write(digits);
    }
    harness_write("\n");
}

static notes_model model;

static const notes_encoder *encoder_of(const uint8_t *file, size_t size) {
    const notes_encoder *encoder;
    MUST(notes_model_open(&model, file, size));
    MUST(notes_encoder_init(&encoder, memory, sizeof memory, &model, 0));
    const uint64_t fingerprint = notes_model_fingerprint(&model);
    emit(&fingerprint, sizeof fingerprint);
    return encoder;
}

static void extract(const uint8_t *file, size_t size, const posters_image *image, size_t most) {
    static posters_keypoint keypoints[64];
    posters_model pixel_model;
    const posters_encoder *encoder;
    posters_keypoints found = {most, keypoints, out, NULL, 0};
    MUST(posters_model_open(&pixel_model, file, size));
    MUST(posters_encoder_init(&encoder, memory, sizeof memory, &pixel_model, 0));
    MUST(posters_extract(encoder, image, NULL, &found, work, sizeof work, 0));
    emit(keypoints, found.count * sizeof *keypoints);
    emit(out, found.count * posters_model_bytes(&pixel_model));
}

static void match(const uint8_t *a, size_t n_a, const uint8_t *b, size_t n_b, size_t n_bytes,
                  const notes_rules *rules) {
    static notes_hit hits[256];
    size_t count;
    MUST(notes_knn(a, n_a, b, n_b, n_bytes, 2, hits, 0));
    emit(hits, 2 * n_a * sizeof *hits);
    MUST(notes_match(a, n_a, b, n_b, n_bytes, NULL, hits, &count, 0));
    emit(hits, count * sizeof *hits);
    MUST(notes_match(a, n_a, b, n_b, n_bytes, rules, hits, &count, 0));
    emit(hits, count * sizeof *hits);
}

static const notes_index *stored;
static int64_t ids[4096];
static float distances[4096];

static void search(const notes_rows *rows, const notes_search *how) {
    MUST(notes_index_search(stored, rows, how, ids, distances, work, sizeof work));
    emit(ids, rows->count * how->k * sizeof *ids);
    emit(distances, rows->count * how->k * sizeof *distances);
}

static void within(const uint8_t *codes, size_t count, uint32_t radius) {
    size_t offsets[16];
    const notes_found found = {4096, offsets, ids, distances};
    MUST(notes_index_within(stored, NULL, codes, count, radius, &found));
    emit(offsets, (count + 1) * sizeof *offsets);
    emit(ids, offsets[count] * sizeof *ids);
    emit(distances, offsets[count] * sizeof *distances);
}

static void change_index(const notes_rows *rows, const int64_t *added, const int64_t *removed) {
    const notes_index_settings settings = {&model, 0, NOTES_METRIC_L2, rows->count};
    notes_index *index;
    size_t size;
    MUST(notes_index_create(&index, copy, sizeof copy, &settings, 0));
    MUST(notes_index_add(index, rows, added));
    MUST(notes_index_remove(index, removed, 1));
    MUST(notes_index_save(index, out, sizeof out, &size));
    emit(out, size);
}

static void find(const posters_image *image, const float *camera, float real_width) {
    posters_sighting seen[POSTERS_MAX_SIGHTINGS];
    size_t count;
    MUST(posters_gallery_find(posters_open(memory, POSTERS_OPEN_MEMORY), image, seen,
                              POSTERS_MAX_SIGHTINGS, &count, work, sizeof work));
    emit(&count, sizeof count);
    for (const posters_sighting *one = seen; one < seen + count; one++) {
        float pose[12];
        MUST(posters_pose(one->homography, one->picture.width, one->picture.height, camera,
                          real_width, pose, pose + 9));
        emit(one->picture.name, one->picture.name_size);
        emit(one->corners, sizeof one->corners);
        emit(pose, sizeof pose);
    }
}

static void change_gallery(const void *added, size_t added_size, const posters_image *image,
                           const void *removed, size_t removed_size) {
    const posters_gallery *original = posters_open(memory, POSTERS_OPEN_MEMORY);
    posters_gallery *gallery;
    size_t size;
    MUST(posters_gallery_copy(&gallery, copy, sizeof copy, original, 1, added_size));
    MUST(posters_gallery_add(gallery, added, added_size, image, NULL, work, sizeof work));
    MUST(posters_gallery_remove(gallery, removed, removed_size));
    MUST(posters_gallery_save(gallery, out, sizeof out, &size));
    emit(out, size);
}

#include "cases.h"

int main(void) {
    run_cases();
    return 0;
}
