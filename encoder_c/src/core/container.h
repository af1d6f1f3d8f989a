/* The container of halfhash's files: a header, tagged sections, and a CRC-32 of both.
 *
 * Every header starts with a magic, a version and the file's size, of 4 bytes each. The rest of it
 * and the sections' meaning belong to the format. docs/reference/formats.md gives the layout. */
#ifndef HALFHASH_CORE_CONTAINER_H
#define HALFHASH_CORE_CONTAINER_H

#include "bytes.h"

enum { CORE_AT_VERSION = 4, CORE_AT_SIZE = 8, CORE_SECTION_HEADER_BYTES = 8, CORE_CRC_BYTES = 4 };

#define CORE_TAG(a, b, c, d)                                                                       \
    ((uint32_t)(a) | (uint32_t)(b) << 8 | (uint32_t)(c) << 16 | (uint32_t)(d) << 24)

typedef struct {
    uint8_t magic[4];
    uint32_t version;      /* the newest that can be read */
    uint32_t header_bytes; /* a multiple of 4, from 12 up */
    uint32_t max_bytes;
} core_format;

typedef struct {
    uint32_t tag, length;
    const uint8_t *payload;
} core_section;

CORE_PURE HALFHASH_INTERNAL uint32_t halfhash_core_crc32(const uint8_t *bytes, size_t size);

/* Checks that the whole file lies within `size` bytes. It reads only the header. */
static inline int core_check_header(const core_format *format, const uint8_t *file, size_t size) {
    const uint32_t min_bytes = format->header_bytes + CORE_CRC_BYTES;
    for (size_t i = 0; i < core_min_size(size, sizeof format->magic); i++)
        if (file[i] != format->magic[i])
            return HALFHASH_ERROR_MAGIC;
    if (size < min_bytes)
        return HALFHASH_ERROR_TRUNCATED;
    if (core_read_u32(file + CORE_AT_VERSION) > format->version)
        return HALFHASH_ERROR_VERSION;
    const uint32_t stated = core_read_u32(file + CORE_AT_SIZE);
    if (stated < min_bytes || stated > format->max_bytes || stated % 4)
        return HALFHASH_ERROR_CORRUPT;
    return stated > size ? HALFHASH_ERROR_TRUNCATED : HALFHASH_OK;
}

/* The functions below take a file that has passed core_check_header. */

static inline uint32_t core_sections_end(const uint8_t *file) {
    return core_read_u32(file + CORE_AT_SIZE) - CORE_CRC_BYTES;
}

static inline bool core_crc_matches(const uint8_t *file) {
    const uint32_t end = core_sections_end(file);
    return halfhash_core_crc32(file, end) == core_read_u32(file + end);
}

/* Reads the section at *at, which starts as the header's size and must be below `end`, and moves
 * *at to the next. The result is false if the section runs past `end`. */
static inline bool core_next_section(const uint8_t *file, uint32_t *at, uint32_t end,
                                     core_section *section) {
    if (end - *at < CORE_SECTION_HEADER_BYTES)
        return false;
    section->tag = core_read_u32(file + *at);
    section->length = core_read_u32(file + *at + 4);
    *at += CORE_SECTION_HEADER_BYTES;
    if (section->length > end - *at)
        return false;
    section->payload = file + *at;
    *at += (section->length + 3) / 4 * 4;
    return true;
}

static inline size_t core_section_size(size_t length) {
    return CORE_SECTION_HEADER_BYTES + core_round_up(length, 4);
}

/* Writes a section's tag and length, and zeroes its padding. The result is the payload's place. */
static inline uint8_t *core_begin_section(uint8_t *at, uint32_t tag, size_t length) {
    core_write_bytes(at, tag, 4);
    core_write_u32(at + 4, length);
    at += CORE_SECTION_HEADER_BYTES;
    core_fill_bytes(at + length, 0, core_round_up(length, 4) - length);
    return at;
}

/* Finishes a container of `size` bytes, once the rest of its header and its sections are there. */
static inline void core_seal(const core_format *format, uint8_t *file, size_t size) {
    core_copy_bytes(file, format->magic, sizeof format->magic);
    core_write_bytes(file + CORE_AT_VERSION, format->version, 4);
    core_write_u32(file + CORE_AT_SIZE, size);
    const size_t end = size - CORE_CRC_BYTES;
    core_write_bytes(file + end, halfhash_core_crc32(file, end), 4);
}

/* The status for a tag that the reader does not know: a lower-case first letter lets it skip. */
static inline int core_unknown_section(uint32_t tag) {
    return tag & 0x20 ? HALFHASH_OK : HALFHASH_ERROR_UNSUPPORTED;
}

#endif
