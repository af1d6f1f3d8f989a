/* What a call leaves in its object: a message, or arrays. */
#include "object.h"

/* A buffer is kept for the next call, unless it is over four times the need plus this many bytes.
 */
enum { OBJECTS_SPARE_BYTES = 1 << 20 };

static char *objects_append(halfhash_object *object, char *to, const char *text) {
    while (*text && to + 1 < object->message + sizeof object->message)
        *to++ = *text++;
    *to = 0;
    return to;
}

static char *objects_append_number(halfhash_object *object, char *to, ptrdiff_t number) {
    char digits[24], *first = digits + sizeof digits;
    size_t left = number < 0 ? 0 - (size_t)number : (size_t)number;
    *--first = 0;
    do
        *--first = (char)('0' + left % 10);
    while (left /= 10);
    if (number < 0)
        *--first = '-';
    return objects_append(object, to, first);
}

/* In `text`, the first # stands for `a` and the second for `b`. */
static CORE_NOINLINE int objects_refuse(halfhash_object *object, const char *text, ptrdiff_t a,
                                        ptrdiff_t b) {
    for (char *to = object->message; *text; text++) {
        const char letter[2] = {*text, 0};
        if (*text == '#')
            to = objects_append_number(object, to, a), a = b;
        else
            to = objects_append(object, to, letter);
    }
    return HALFHASH_BAD_ARGUMENT;
}

static int objects_out_of_memory(halfhash_object *object) {
    objects_refuse(object, "There is not enough memory.", 0, 0);
    return HALFHASH_NO_MEMORY;
}

/* The outcome for a status of the runtime. */
static int objects_outcome(halfhash_object *object, int status) {
    if (status == HALFHASH_OK)
        return HALFHASH_DONE;
    if (status == HALFHASH_ERROR_FRONT_END)
        return objects_refuse(object, "This needs a pixel model, such as pixels-128.", 0, 0);
    objects_append(object, objects_append(object, object->message, halfhash_strerror(status)), ".");
    object->message[0] = (char)(object->message[0] - 'a' + 'A');
    return status <= HALFHASH_ERROR_MAGIC && status >= HALFHASH_ERROR_UNSUPPORTED
               ? HALFHASH_BAD_FILE
               : HALFHASH_BAD_ARGUMENT;
}

/* Sets a buffer's size, and loses its contents. The limit is the length of Java's longest array. */
static int objects_reserve(halfhash_object *object, int number, uint64_t count, size_t each) {
    objects_buffer *buffer = &object->buffers[number];
    if (count > INT32_MAX || count * each > INT32_MAX - 8)
        return objects_refuse(object, "This call needs over 2 GB. Split it into several.", 0, 0);
    const size_t size = (size_t)count * each;
    if (!buffer->bytes || size > buffer->capacity ||
        buffer->capacity / 4 > size + OBJECTS_SPARE_BYTES / 4) {
        free(buffer->bytes);
        buffer->capacity = size + size / 8 + 64;
        buffer->bytes = malloc(buffer->capacity);
    }
    buffer->size = buffer->bytes ? size : 0;
    return buffer->bytes ? HALFHASH_DONE : objects_out_of_memory(object);
}

static int objects_give_copy(halfhash_object *object, int number, const void *bytes, size_t size) {
    OBJECTS_TRY(objects_reserve(object, number, size, 1));
    core_copy_bytes(object->buffers[number].bytes, bytes, size);
    return HALFHASH_DONE;
}

const char *halfhash_object_message(const halfhash_object *object) { return object->message; }

const void *halfhash_object_result(const halfhash_object *object, int number) {
    return object->buffers[number].bytes;
}

size_t halfhash_object_result_size(const halfhash_object *object, int number) {
    return object->buffers[number].size;
}
