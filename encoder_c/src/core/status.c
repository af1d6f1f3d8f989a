/* The words for each status. */
#include "base.h"

const char *halfhash_strerror(int status) {
    switch (status) {
    case HALFHASH_OK:
        return "no error";
    case HALFHASH_ERROR_ARGUMENT:
        return "invalid argument";
    case HALFHASH_ERROR_MAGIC:
        return "not a halfhash model, or not the kind of file expected";
    case HALFHASH_ERROR_VERSION:
        return "the file's format version is newer than this runtime";
    case HALFHASH_ERROR_TRUNCATED:
        return "the file is cut short";
    case HALFHASH_ERROR_CHECKSUM:
        return "the file fails its checksum";
    case HALFHASH_ERROR_CORRUPT:
        return "the file's contents are corrupt";
    case HALFHASH_ERROR_UNSUPPORTED:
        return "the file is unsupported by this build";
    case HALFHASH_ERROR_CAPACITY:
        return "the buffer is too small";
    case HALFHASH_ERROR_NOT_FINITE:
        return "a row holds NaN or infinity";
    case HALFHASH_ERROR_FRONT_END:
        return "not a pixel model";
    default:
        return "unknown status";
    }
}
