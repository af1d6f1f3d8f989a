/* The fuzzer's part for the extractor. An input is the choices below, and then bytes
 * that repeat to fill the image and the mask. Each array ends where its allocation does. */
enum {
    SHAPE,
    WIDTH,
    HEIGHT,
    FORMAT,
    STRIDE,
    MASK,
    MASK_STRIDE,
    CAPACITY,
    OUTPUTS,
    SHIFT,
    MISTAKE,
    CPU,
    TEXTURE
};
enum {
    BAD_FORMAT = 1,
    BAD_STRIDE,
    BAD_SIDE,
    BAD_MASK_FORMAT,
    BAD_MASK_SIZE,
    BAD_CAPACITY,
    NO_PIXELS,
    NO_ENCODER,
    NO_MEMORY,
    SHORT_MEMORY
};
static unsigned long n_keypoints, n_refused;

/* The model in the file "model", prepared once. */
static const halfhash_encoder *pixel_encoder(size_t *n_bytes) {
    static uint8_t blob[4096], memory[1 << 16];
    static halfhash_model model;
    static const halfhash_encoder *encoder;
    if (!encoder) {
        FILE *file = fopen("model", "rb");
        expect(file && !halfhash_model_open(&model, blob, fread(blob, 1, sizeof blob, file)));
        expect(!halfhash_encoder_init(&encoder, memory, sizeof memory, &model, 0));
        fclose(file);
    }
    *n_bytes = halfhash_model_bytes(&model);
    return encoder;
}

/* Most images are small. A few are strips of up to the longest side. */
static halfhash_image choose_image(const uint8_t *data, size_t size, int format, uint8_t gap) {
    static const size_t pixel_bytes[8] = {1, 3, 3, 4, 4, 2, 2, 2};
    halfhash_image image = {NULL, data[WIDTH], data[HEIGHT] % 100, 0, format};
    if (data[SHAPE] == 254)
        image.width = HALFHASH_MAX_SIDE - 32 * data[WIDTH], image.height %= 40;
    if (data[SHAPE] == 255)
        image.height = HALFHASH_MAX_SIDE - 32 * data[HEIGHT], image.width %= 40;
    const size_t row = image.width * pixel_bytes[format];
    image.stride = gap ? row + gap - 1 : 0;
    const size_t length = image.height ? (image.height - 1) * (gap ? image.stride : row) + row : 0;
    image.pixels = repeated(data + TEXTURE, size - TEXTURE, length);
    return image;
}

/* Spoils one argument, and returns the status that must follow. */
static int make_mistake(int mistake, halfhash_image *image, halfhash_image *mask,
                        halfhash_keypoints *found) {
    if (mistake == BAD_FORMAT)
        image->format = image->format % 2 ? -1 : 8;
    else if (mistake == BAD_STRIDE && image->width > 1)
        image->stride = image->width - 1;
    else if (mistake == BAD_SIDE)
        image->height = image->height % 2 ? SIZE_MAX : HALFHASH_MAX_SIDE + 1;
    else if (mistake == BAD_MASK_FORMAT && mask)
        mask->format = HALFHASH_FORMAT_YUYV;
    else if (mistake == BAD_MASK_SIZE && mask)
        mask->height++;
    else if (mistake == BAD_CAPACITY)
        found->capacity = HALFHASH_MAX_KEYPOINTS + 1;
    else if (mistake == NO_PIXELS && image->width && image->height)
        image->pixels = NULL;
    else if (mistake != NO_MEMORY && !(mistake == NO_ENCODER && found->codes))
        return mistake == SHORT_MEMORY ? HALFHASH_ERROR_CAPACITY : HALFHASH_OK;
    return HALFHASH_ERROR_ARGUMENT;
}

static halfhash_keypoints extract(const uint8_t *data, size_t size, uint32_t cpu) {
    size_t n_bytes;
    const halfhash_encoder *encoder = pixel_encoder(&n_bytes);
    halfhash_image image = choose_image(data, size, data[FORMAT] % 8, data[STRIDE]);
    halfhash_image grey = choose_image(data, size, HALFHASH_FORMAT_GREY, data[MASK_STRIDE]);
    halfhash_image *mask = data[MASK] % 2 ? &grey : NULL;
    const void *pixels = image.pixels;
    const size_t capacity = data[CAPACITY], shift = data[SHIFT] % 64;
    halfhash_keypoints found = {capacity, malloc(capacity * sizeof *found.keypoints),
                                data[OUTPUTS] & 1 ? malloc(capacity * n_bytes) : NULL,
                                data[OUTPUTS] & 2 ? malloc(capacity * HALFHASH_ROW_BYTES) : NULL,
                                1};
    const int mistake = data[MISTAKE];
    size_t room = halfhash_extract_size(image.width, image.height);
    expect(room <= HALFHASH_EXTRACT_MEMORY(image.width, image.height));
    room -= mistake == SHORT_MEMORY;
    /* What the memory held must not matter, so it differs with the CPU. */
    uint8_t *memory = memset(malloc(shift + room), cpu ? data[SHIFT] : ~data[SHIFT], shift + room);

    const int status = make_mistake(mistake, &image, mask, &found);
    expect(status == halfhash_extract(mistake == NO_ENCODER ? NULL : encoder, &image, mask, &found,
                                      mistake == NO_MEMORY ? NULL : memory + shift, room, cpu));
    expect(found.count <= (status == HALFHASH_OK ? capacity : 0));
    n_refused += status != HALFHASH_OK;
    free((void *)pixels), free((void *)grey.pixels), free(memory);
    return found;
}

/* The kernels must give what the portable code gives. */
static void fuzz_extract(const uint8_t *data, size_t size, uint32_t cpu) {
    size_t n_bytes;
    pixel_encoder(&n_bytes);
    const halfhash_keypoints a = extract(data, size, 0), b = cpu ? extract(data, size, cpu) : a;
    expect(a.count == b.count && !memcmp(a.keypoints, b.keypoints, a.count * sizeof *a.keypoints));
    expect(!a.codes || !memcmp(a.codes, b.codes, a.count * n_bytes));
    expect(!a.rows || !memcmp(a.rows, b.rows, a.count * HALFHASH_ROW_BYTES));
    n_keypoints += a.count;
    free(a.keypoints), free(a.codes), free(a.rows);
    if (cpu)
        free(b.keypoints), free(b.codes), free(b.rows);
}
