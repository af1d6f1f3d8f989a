/* The methods of Native.java. Each reaches Java's memory, makes one call and throws its error. */
#include <jni.h>

#include "halfhash.h"
#include "java-names.h"

/* A critical section may hold up the garbage collector. A row's work grows with its features
 * times its bits at most, and a section takes only the rows whose sum of those stays below this. */
#define SECTION_WORK ((size_t)1 << 27)

enum { DIRECT, BYTES, SHORTS, INTS, LONGS, FLOATS }; /* as in Span.java */
enum { WIDTH, HEIGHT, STRIDE, FORMAT, ROTATION, SETTINGS };

static struct {
    jfieldID address, data, storage, start, size, pixels, settings[SETTINGS];
} fields;

static jfieldID field(JNIEnv *env, const char *owner, const char *name, const char *type) {
    const jclass found = (*env)->ExceptionCheck(env) ? NULL : (*env)->FindClass(env, owner);
    if (!found)
        return NULL;
    const jfieldID id = (*env)->GetFieldID(env, found, name, type);
    (*env)->DeleteLocalRef(env, found);
    return id;
}

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
    (void)reserved;
    static const char *const settings[] = {"width", "height", "stride", "format", "rotation"};
    JNIEnv *env;
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_6) != JNI_OK)
        return JNI_ERR;
    fields.address = field(env, PACKAGE "Native", "address", "J");
    fields.data = field(env, PACKAGE "Span", "data", "Ljava/lang/Object;");
    fields.storage = field(env, PACKAGE "Span", "storage", "I");
    fields.start = field(env, PACKAGE "Span", "start", "J");
    fields.size = field(env, PACKAGE "Span", "size", "J");
    fields.pixels = field(env, PACKAGE "Image", "pixels", "L" PACKAGE "Span;");
    for (int at = 0; at < SETTINGS; at++)
        fields.settings[at] = field(env, PACKAGE "Image", settings[at], "I");
    return (*env)->ExceptionCheck(env) ? JNI_ERR : JNI_VERSION_1_6;
}

/* ---- Errors ---- */

static void fail(JNIEnv *env, const char *exception, const char *message) {
    const jclass type = (*env)->ExceptionCheck(env) ? NULL : (*env)->FindClass(env, exception);
    if (type)
        (*env)->ThrowNew(env, type, message);
}

static void starve(JNIEnv *env) {
    fail(env, "java/lang/OutOfMemoryError", "There is not enough memory.");
}

static int succeeded(JNIEnv *env, const halfhash_object *object, int outcome) {
    if (outcome == HALFHASH_NO_MEMORY)
        starve(env);
    else if (outcome != HALFHASH_DONE)
        fail(env, "java/lang/IllegalArgumentException", halfhash_object_message(object));
    return outcome == HALFHASH_DONE;
}

/* ---- Java's objects and memory. A function that gives 0 has thrown. ---- */

static halfhash_object *unwrap(JNIEnv *env, jobject self) {
    const jlong address = (*env)->GetLongField(env, self, fields.address);
    if (!address)
        fail(env, "java/lang/IllegalStateException", "The model, index or gallery is closed.");
    return (halfhash_object *)(uintptr_t)address;
}

typedef struct {
    jobject data;
    jint storage;
    size_t start, size;
    void *elements; /* to release */
    const void *bytes;
} span;

static void describe(JNIEnv *env, jobject from, span *to) {
    to->data = (*env)->GetObjectField(env, from, fields.data);
    to->storage = (*env)->GetIntField(env, from, fields.storage);
    to->start = (size_t)(*env)->GetLongField(env, from, fields.start);
    to->size = (size_t)(*env)->GetLongField(env, from, fields.size);
}

/* A call can take seconds, so this is no critical section. The VM may copy an array instead. */
static void *elements(JNIEnv *env, const span *of) {
    switch (of->storage) {
    case BYTES:
        return (*env)->GetByteArrayElements(env, of->data, NULL);
    case SHORTS:
        return (*env)->GetShortArrayElements(env, of->data, NULL);
    case INTS:
        return (*env)->GetIntArrayElements(env, of->data, NULL);
    case LONGS:
        return (*env)->GetLongArrayElements(env, of->data, NULL);
    case FLOATS:
        return (*env)->GetFloatArrayElements(env, of->data, NULL);
    default:
        return (*env)->GetDirectBufferAddress(env, of->data);
    }
}

/* `to` starts as zeros, and a null `from` leaves it so. */
static int acquire(JNIEnv *env, jobject from, span *to) {
    static const int64_t nothing = 0; /* An empty buffer may have no address. */
    if (!from)
        return 1;
    describe(env, from, to);
    if (!to->size)
        to->bytes = &nothing;
    else if ((to->elements = elements(env, to)) != NULL)
        to->bytes = (const uint8_t *)to->elements + to->start;
    else
        starve(env);
    return to->bytes != NULL;
}

/* JNI allows these while an exception is pending. */
static void release(JNIEnv *env, const span *of) {
    switch (of->elements ? of->storage : DIRECT) {
    case BYTES:
        (*env)->ReleaseByteArrayElements(env, of->data, of->elements, JNI_ABORT);
        break;
    case SHORTS:
        (*env)->ReleaseShortArrayElements(env, of->data, of->elements, JNI_ABORT);
        break;
    case INTS:
        (*env)->ReleaseIntArrayElements(env, of->data, of->elements, JNI_ABORT);
        break;
    case LONGS:
        (*env)->ReleaseLongArrayElements(env, of->data, of->elements, JNI_ABORT);
        break;
    case FLOATS:
        (*env)->ReleaseFloatArrayElements(env, of->data, of->elements, JNI_ABORT);
        break;
    }
}

/* Makes a call that may use `object`, and the memory of two Spans as `a` and `b`. */
#define CALL(first, second, call)                                                                  \
    do {                                                                                           \
        halfhash_object *const object = unwrap(env, self);                                         \
        span a = {0}, b = {0};                                                                     \
        if (object && acquire(env, first, &a) && acquire(env, second, &b))                         \
            succeeded(env, object, call);                                                          \
        release(env, &b);                                                                          \
        release(env, &a);                                                                          \
    } while (0)

/* The same, once the image is set. Its pixels are `a`. */
#define CALL_ON_IMAGE(image, second, call)                                                         \
    do {                                                                                           \
        int outcome;                                                                               \
        if (!image)                                                                                \
            fail(env, "java/lang/NullPointerException", "The image is null.");                     \
        else                                                                                       \
            CALL((*env)->GetObjectField(env, image, fields.pixels), second,                        \
                 (outcome = show(env, object, image, &a)) != HALFHASH_DONE ? outcome : call);      \
    } while (0)

static int show(JNIEnv *env, halfhash_object *object, jobject image, const span *pixels) {
    jint set[SETTINGS];
    for (int at = 0; at < SETTINGS; at++)
        set[at] = (*env)->GetIntField(env, image, fields.settings[at]);
    return halfhash_object_set_image(object, pixels->bytes, pixels->size, set[WIDTH], set[HEIGHT],
                                     set[STRIDE], set[FORMAT], set[ROTATION]);
}

static int32_t tally(const span *ids) {
    return ids->bytes ? (int32_t)(ids->size / sizeof(int64_t)) : -1;
}

static void paste(JNIEnv *env, const halfhash_object *object, int number, jbyteArray to,
                  size_t start) {
    const size_t size = halfhash_object_result_size(object, number);
    if (size)
        (*env)->SetByteArrayRegion(env, to, (jsize)start, (jsize)size,
                                   halfhash_object_result(object, number));
}

/* A result as a new array, unless the call before it threw. */
static jbyteArray fetch(JNIEnv *env, jobject self, int number) {
    const halfhash_object *object = (*env)->ExceptionCheck(env) ? NULL : unwrap(env, self);
    const jbyteArray array =
        object ? (*env)->NewByteArray(env, (jsize)halfhash_object_result_size(object, number))
               : NULL;
    if (array)
        paste(env, object, number, array, 0);
    return array;
}

/* ---- Every object ---- */

NATIVE(jlong, allocate)(JNIEnv *env, jclass type) {
    (void)type;
    const halfhash_object *object = halfhash_object_new();
    if (!object)
        starve(env);
    return (jlong)(uintptr_t)object;
}

NATIVE(void, free)(JNIEnv *env, jclass type, jlong address) {
    (void)env, (void)type;
    halfhash_object_free((halfhash_object *)(uintptr_t)address);
}

NATIVE(jobject, embeddedFile)(JNIEnv *env, jclass type) {
    (void)env, (void)type;
#ifdef HALFHASH_BLOB_SIZE
    return (*env)->NewDirectByteBuffer(env, (void *)halfhash_blob, HALFHASH_BLOB_SIZE);
#else
    return NULL;
#endif
}

NATIVE(void, openFile)(JNIEnv *env, jobject self, jint kind, jobject file, jboolean in_place) {
    CALL(file, NULL, halfhash_object_open(object, kind, a.bytes, a.size, in_place));
}

NATIVE(jbyteArray, result)(JNIEnv *env, jobject self, jint number) {
    return fetch(env, self, number);
}

NATIVE(jbyteArray, save)(JNIEnv *env, jobject self) {
    CALL(NULL, NULL, halfhash_object_save(object));
    return fetch(env, self, 0);
}

NATIVE(jbyteArray, saveModel)(JNIEnv *env, jobject self) {
    CALL(NULL, NULL, halfhash_object_save_model(object));
    return fetch(env, self, 0);
}

NATIVE(jlong, fact)(JNIEnv *env, jobject self, jint which) {
    const halfhash_object *object = unwrap(env, self);
    if (!object)
        return 0;
    const uint64_t facts[] = {halfhash_object_features(object), halfhash_object_bits(object),
                              halfhash_object_bytes(object), halfhash_object_count(object),
                              halfhash_object_fingerprint(object)};
    return (jlong)facts[which];
}

NATIVE(jstring, kernel)(JNIEnv *env, jobject self) {
    const halfhash_object *object = unwrap(env, self);
    return object ? (*env)->NewStringUTF(env, halfhash_object_kernel(object)) : NULL;
}

/* ---- Models ---- */

/* Encodes in short critical sections, since a copy of the rows can cost more than their codes.
 * Gives NULL without throwing if the rows are bad. */
static jbyteArray piecewise(JNIEnv *env, halfhash_object *model, jint type, const span *rows) {
    const size_t features = halfhash_object_features(model), each = halfhash_object_bytes(model);
    const size_t row = features << (type == HALFHASH_TYPE_F32 ? 2 : type == HALFHASH_TYPE_I16);
    const size_t count = rows->size / row;
    const size_t most = SECTION_WORK / features / halfhash_object_bits(model);
    const size_t step = most >= 64 ? most - most % 64 : most + 1; /* 64 rows fill a tile. */
    if (rows->size % row || count > (INT32_MAX - 8) / each)
        return NULL;
    const jbyteArray codes = (*env)->NewByteArray(env, (jsize)(count * each));
    for (size_t first = 0; codes && first < count; first += step) {
        const size_t size = (count - first < step ? count - first : step) * row;
        const int direct = rows->storage == DIRECT;
        uint8_t *values = direct ? (*env)->GetDirectBufferAddress(env, rows->data)
                                 : (*env)->GetPrimitiveArrayCritical(env, rows->data, NULL);
        if (!values)
            return NULL;
        const int outcome =
            halfhash_object_encode(model, type, values + rows->start + first * row, size);
        if (!direct)
            (*env)->ReleasePrimitiveArrayCritical(env, rows->data, values, JNI_ABORT);
        if (outcome != HALFHASH_DONE)
            return NULL;
        paste(env, model, 0, codes, first * each);
    }
    return codes;
}

NATIVE(jbyteArray, encode)(JNIEnv *env, jobject self, jint type, jobject rows) {
    halfhash_object *model = unwrap(env, self);
    if (!model)
        return NULL;
    span values;
    describe(env, rows, &values);
    const jbyteArray codes = piecewise(env, model, type, &values);
    if (codes || (*env)->ExceptionCheck(env))
        return codes;
    /* Only a call on all the rows can number the bad one. */
    CALL(rows, NULL, halfhash_object_encode(object, type, a.bytes, a.size));
    return fetch(env, self, 0);
}

NATIVE(void, extract)(JNIEnv *env, jobject self, jobject image, jint n_keypoints) {
    CALL_ON_IMAGE(image, NULL, halfhash_object_extract(object, n_keypoints));
}

NATIVE(void, knn)(JNIEnv *env, jobject self, jobject queries, jobject database, jint k) {
    CALL(queries, database, halfhash_object_knn(object, a.bytes, a.size, b.bytes, b.size, k));
}

NATIVE(void, match)(JNIEnv *env, jobject self, jobject queries, jobject database, jdouble ratio,
                    jboolean mutual, jint limit) {
    CALL(queries, database,
         halfhash_object_match(object, a.bytes, a.size, b.bytes, b.size, ratio, mutual, limit));
}

/* ---- Indexes ---- */

NATIVE(void, createIndex)(JNIEnv *env, jobject self, jobject model, jint n_bytes, jint metric) {
    const halfhash_object *source = model ? unwrap(env, model) : NULL;
    if (source || !model)
        CALL(NULL, NULL, halfhash_object_create_index(object, source, n_bytes, metric));
}

NATIVE(void, addRows)(JNIEnv *env, jobject self, jint type, jobject rows, jobject ids) {
    CALL(rows, ids, halfhash_object_add_rows(object, type, a.bytes, a.size, b.bytes, tally(&b)));
}

NATIVE(void, removeRows)(JNIEnv *env, jobject self, jobject ids) {
    CALL(ids, NULL, halfhash_object_remove_rows(object, a.bytes, tally(&a)));
}

NATIVE(void, search)(JNIEnv *env, jobject self, jint type, jobject queries, jint k, jdouble effort,
                     jobject allowed) {
    CALL(queries, allowed,
         halfhash_object_search(object, type, a.bytes, a.size, k, effort, b.bytes, tally(&b)));
}

NATIVE(void, within)(JNIEnv *env, jobject self, jobject codes, jint radius) {
    CALL(codes, NULL, halfhash_object_within(object, a.bytes, a.size, radius));
}

/* ---- Galleries ---- */

NATIVE(void, createGallery)(JNIEnv *env, jobject self, jobject model, jint n_keypoints) {
    const halfhash_object *source = unwrap(env, model);
    if (source)
        CALL(NULL, NULL, halfhash_object_create_gallery(object, source, n_keypoints));
}

NATIVE(void, pictures)(JNIEnv *env, jobject self) {
    CALL(NULL, NULL, halfhash_object_pictures(object));
}

NATIVE(void, addPicture)(JNIEnv *env, jobject self, jobject name, jobject image) {
    CALL_ON_IMAGE(image, name, halfhash_object_add_picture(object, b.bytes, b.size));
}

NATIVE(void, removePicture)(JNIEnv *env, jobject self, jobject name) {
    CALL(name, NULL, halfhash_object_remove_picture(object, a.bytes, a.size));
}

NATIVE(void, find)(JNIEnv *env, jobject self, jobject image) {
    CALL_ON_IMAGE(image, NULL, halfhash_object_find(object, 4));
}

NATIVE(jboolean, pose)(JNIEnv *env, jclass type, jobject homography, jint width, jint height,
                       jobject camera, jfloat real_width, jfloatArray to) {
    (void)type;
    span a = {0}, b = {0};
    float pose[12];
    const int found = acquire(env, homography, &a) && acquire(env, camera, &b) &&
                      halfhash_pose(a.bytes, (size_t)width, (size_t)height, b.bytes, real_width,
                                    pose, pose + 9) == HALFHASH_OK;
    release(env, &b);
    release(env, &a);
    if (found)
        (*env)->SetFloatArrayRegion(env, to, 0, 12, pose);
    return (jboolean)found;
}
