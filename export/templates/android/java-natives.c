/* The native methods of the Java class, which has checked every length.
 * Written by halfhash. Export again rather than edit. */
#include <jni.h>

#include "halfhash_os.h"
#include "java-names.h"

/* A critical section may hold up the garbage collector. One row's work grows with its own bytes
 * and the blob's, so a section takes only the rows whose sum of those stays below this. */
#define SECTION_WORK ((size_t)1 << 23)

enum { TYPE_U8, TYPE_I8, TYPE_I16, TYPE_F32 };

/* This lies at the start of the Java object's direct buffer, before the encoder's memory. */
typedef struct {
    halfhash_model model;
    const halfhash_encoder *encoder;
    size_t blob_size;
    uint32_t cpu;
} state;

#define STATE_ALIGNMENT 16

static void throw_new(JNIEnv *env, const char *class_name, const char *message) {
    if ((*env)->ExceptionCheck(env))
        return;
    const jclass type = (*env)->FindClass(env, class_name);
    if (type)
        (*env)->ThrowNew(env, type, message);
}

static char *append(char *to, const char *end, const char *text) {
    while (*text && to + 1 < end)
        *to++ = *text++;
    *to = 0;
    return to;
}

/* Throws if the status is an error. */
static int failed(JNIEnv *env, const char *action, int status) {
    if (status == HALFHASH_OK)
        return 0;
    char message[128], *const end = message + sizeof message;
    append(append(append(message, end, action), end, halfhash_strerror(status)), end, ".");
    throw_new(env, "java/lang/IllegalArgumentException", message);
    return 1;
}

static void throw_unreachable(JNIEnv *env) {
    throw_new(env, "java/lang/OutOfMemoryError", "Native code cannot reach an array or buffer.");
}

static state *state_in(JNIEnv *env, jobject buffer) {
    uint8_t *memory = (*env)->GetDirectBufferAddress(env, buffer);
    return (state *)(memory + (0 - (uintptr_t)memory) % STATE_ALIGNMENT);
}

static int open_or_throw(JNIEnv *env, jobject blob, halfhash_model *model) {
    const void *bytes = (*env)->GetDirectBufferAddress(env, blob);
    const size_t size = (size_t)(*env)->GetDirectBufferCapacity(env, blob);
    return !failed(env, "Cannot load the blob: ", halfhash_model_open(model, bytes, size));
}

NATIVE(jobject, nativeEmbeddedBlob)(JNIEnv *env, jclass type) {
    (void)type;
    return (*env)->NewDirectByteBuffer(env, (void *)halfhash_blob, HALFHASH_BLOB_SIZE);
}

NATIVE(jint, nativeStateSize)(JNIEnv *env, jclass type, jobject blob) {
    (void)type;
    halfhash_model model;
    if (!open_or_throw(env, blob, &model))
        return 0;
    const size_t size = halfhash_encoder_size(&model, halfhash_os_cpu_features());
    if (size > INT32_MAX - STATE_ALIGNMENT - sizeof(state)) {
        throw_new(env, "java/lang/OutOfMemoryError", "The model's tables need over 2 GB.");
        return 0;
    }
    return (jint)(STATE_ALIGNMENT + sizeof(state) + size);
}

NATIVE(void, nativePrepare)(JNIEnv *env, jobject self, jobject blob, jobject buffer,
                            jlongArray facts) {
    (void)self;
    state *s = state_in(env, buffer);
    if (!open_or_throw(env, blob, &s->model))
        return;
    s->blob_size = (size_t)(*env)->GetDirectBufferCapacity(env, blob);
    s->cpu = halfhash_os_cpu_features();
    const size_t room =
        (size_t)(*env)->GetDirectBufferCapacity(env, buffer) - STATE_ALIGNMENT - sizeof *s;
    if (failed(env, "Cannot prepare the model: ",
               halfhash_encoder_init(&s->encoder, s + 1, room, &s->model, s->cpu)))
        return;
    const jlong values[] = {
        (jlong)halfhash_model_features(&s->model),
        (jlong)halfhash_model_bits(&s->model),
        (jlong)halfhash_model_bytes(&s->model),
        (jlong)halfhash_model_fingerprint(&s->model),
    };
    (*env)->SetLongArrayRegion(env, facts, 0, 4, values);
}

NATIVE(jstring, nativeKernel)(JNIEnv *env, jobject self, jobject buffer) {
    (void)self;
    return (*env)->NewStringUTF(env, halfhash_encoder_kernel(state_in(env, buffer)->encoder));
}

static int encode(const state *s, jint type, const void *rows, size_t count, uint8_t *codes,
                  size_t *bad_row) {
    switch (type) {
    case TYPE_U8:
        return halfhash_encode_u8(s->encoder, rows, count, 0, codes);
    case TYPE_I8:
        return halfhash_encode_i8(s->encoder, rows, count, 0, codes);
    case TYPE_I16:
        return halfhash_encode_i16(s->encoder, rows, count, 0, codes);
    default:
        return halfhash_encode_f32_checked(s->encoder, rows, count, 0, codes, bad_row);
    }
}

NATIVE(jint, nativeEncode)(JNIEnv *env, jobject self, jobject buffer, jint type, jobject rows,
                           jboolean direct, jint start, jint n_rows, jbyteArray codes) {
    (void)self;
    const state *s = state_in(env, buffer);
    const size_t value_size = type == TYPE_F32 ? 4 : type == TYPE_I16 ? 2 : 1;
    const size_t row_size = halfhash_model_features(&s->model) * value_size;
    const size_t code_size = halfhash_model_bytes(&s->model);
    /* A multiple of 64 rows fills the kernels' tiles. */
    const size_t most = SECTION_WORK / (s->blob_size + row_size);
    const size_t step = most >= 64 ? most - most % 64 : most + 1;
    uint8_t *const address = direct ? (*env)->GetDirectBufferAddress(env, rows) : NULL;

    for (size_t first = 0; first < (size_t)n_rows; first += step) {
        const size_t left = (size_t)n_rows - first;
        size_t bad_row = 0;
        int status = HALFHASH_OK;

        /* Critical sections may nest, but no other JNI call may come before the last release. */
        uint8_t *in = direct ? address : (*env)->GetPrimitiveArrayCritical(env, rows, NULL);
        uint8_t *out = in ? (*env)->GetPrimitiveArrayCritical(env, codes, NULL) : NULL;
        if (out) {
            status = encode(s, type, in + (size_t)start * value_size + first * row_size,
                            left < step ? left : step, out + first * code_size, &bad_row);
            (*env)->ReleasePrimitiveArrayCritical(env, codes, out, 0);
        }
        if (in && !direct)
            (*env)->ReleasePrimitiveArrayCritical(env, rows, in, JNI_ABORT);

        if (!out) {
            throw_unreachable(env);
            break;
        }
        if (status == HALFHASH_ERROR_NOT_FINITE)
            return (jint)(first + bad_row);
        if (failed(env, "Cannot encode: ", status))
            break;
    }
    return -1;
}

/* A search can take seconds, so it uses no critical section. The VM may copy an array instead. */
static jbyte *acquire(JNIEnv *env, jobject codes, jboolean direct) {
    return direct ? (*env)->GetDirectBufferAddress(env, codes)
                  : (*env)->GetByteArrayElements(env, codes, NULL);
}

static void release(JNIEnv *env, jobject codes, jboolean direct, jbyte *bytes) {
    if (bytes && !direct)
        (*env)->ReleaseByteArrayElements(env, codes, bytes, JNI_ABORT);
}

NATIVE(jint, nativeSearch)(JNIEnv *env, jobject self, jobject buffer, jobject a, jboolean direct_a,
                           jint start_a, jint n_a, jobject b, jboolean direct_b, jint start_b,
                           jint n_b, jint k, jint per_mille, jboolean mutual, jint limit,
                           jintArray fields) {
    (void)self;
    const state *s = state_in(env, buffer);
    const size_t code_size = halfhash_model_bytes(&s->model);
    const halfhash_rules rules = {(uint32_t)per_mille, (uint32_t)limit, mutual};
    size_t count = (size_t)n_a * (size_t)k;
    int status = HALFHASH_OK;

    jbyte *bytes_a = acquire(env, a, direct_a);
    jbyte *bytes_b = bytes_a ? acquire(env, b, direct_b) : NULL;
    jint *out = bytes_b ? (*env)->GetIntArrayElements(env, fields, NULL) : NULL;
    if (out) {
        const uint8_t *queries = (const uint8_t *)bytes_a + start_a;
        const uint8_t *database = (const uint8_t *)bytes_b + start_b;
        halfhash_hit *hits = (halfhash_hit *)out; /* three int32 each */
        if (k)
            status = halfhash_knn(queries, (size_t)n_a, database, (size_t)n_b, code_size, (size_t)k,
                                  hits, s->cpu);
        else
            status = halfhash_match(queries, (size_t)n_a, database, (size_t)n_b, code_size, &rules,
                                    hits, &count, s->cpu);
        (*env)->ReleaseIntArrayElements(env, fields, out, 0);
    }
    release(env, b, direct_b, bytes_b);
    release(env, a, direct_a, bytes_a);

    if (!out)
        throw_unreachable(env);
    return failed(env, "Cannot search: ", status) ? 0 : (jint)count;
}
