/* An index: codes with ids, which finds the nearest without a full scan. docs/guides/search.md is
 * the guide, and docs/reference/formats.md describes its file.
 *
 * An index lives in the caller's memory, and there is nothing to free. Any number of threads may
 * make calls that take a const index, while no thread makes one that does not. Arrays of ids,
 * distances and offsets need their type's alignment. All other memory may have any. */
#ifndef HALFHASH_INDEX_H
#define HALFHASH_INDEX_H

#include "halfhash.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct halfhash_index halfhash_index;

/* The distance between rows that a search estimates, if the model has a decoder. With any other
 * model, or with ready codes as queries, a search gives Hamming distances. */
enum halfhash_metric { HALFHASH_METRIC_L2 = 0, HALFHASH_METRIC_COSINE = 1 };

enum halfhash_type {
    HALFHASH_TYPE_U8 = 0,
    HALFHASH_TYPE_I8 = 1,
    HALFHASH_TYPE_I16 = 2,
    HALFHASH_TYPE_F32 = 3,
    HALFHASH_TYPE_CODE = 4 /* ready codes, which need no model */
};

/* Rows of the model's features, or codes. */
typedef struct halfhash_rows {
    const void *values;
    size_t count;
    size_t stride; /* bytes from one row to the next, or 0 for rows with no gap */
    int type;      /* a halfhash_type */
} halfhash_rows;

typedef struct halfhash_index_settings {
    const halfhash_model *model; /* or NULL, for ready codes. The index keeps a copy. */
    size_t n_bytes;              /* of a code, from 1 to 512. A model overrides it. */
    int metric;                  /* a halfhash_metric */
    size_t capacity;             /* in rows, up to INT32_MAX */
} halfhash_index_settings;

/* Each call that takes `memory` has a partner that gives its size, or 0 for bad arguments. */

/* Makes an empty index that can be changed. */
HALFHASH_API size_t halfhash_index_create_size(const halfhash_index_settings *settings,
                                               uint32_t cpu);
HALFHASH_API int halfhash_index_create(halfhash_index **index, void *memory, size_t size,
                                       const halfhash_index_settings *settings, uint32_t cpu);

/* Opens a saved index in place, from flash or a mapping, in a time that does not depend on its
 * rows. The file must outlive it. Damaged rows give wrong results, but never a read outside the
 * file. If the size is 0, halfhash_index_open says what is wrong with the file. */
HALFHASH_API size_t halfhash_index_open_size(const void *file, size_t file_size, uint32_t cpu);
HALFHASH_API int halfhash_index_open(const halfhash_index **index, void *memory, size_t size,
                                     const void *file, size_t file_size, uint32_t cpu);

/* Reads every byte of an opened index's file, to find damage. */
HALFHASH_API int halfhash_index_check(const halfhash_index *index);

/* Makes a copy that can be changed, with room for `capacity` rows. This is how an index grows, and
 * how a saved one is changed. It checks a file first. The copy holds its own model, so the original
 * may go. If the call fails, *index is unchanged. */
HALFHASH_API size_t halfhash_index_copy_size(const halfhash_index *original, size_t capacity);
HALFHASH_API int halfhash_index_copy(halfhash_index **index, void *memory, size_t size,
                                     const halfhash_index *original, size_t capacity);

HALFHASH_API size_t halfhash_index_count(const halfhash_index *index);

/* The id that the next row gets if it is given none: one past the largest so far, or 0. */
HALFHASH_API uint64_t halfhash_index_next_id(const halfhash_index *index);

/* Writes the id of every row, in no set order. */
HALFHASH_API int halfhash_index_ids(const halfhash_index *index, int64_t *ids);

/* The model is NULL if there is none, and the capacity of an opened index is 0. */
HALFHASH_API int halfhash_index_get_settings(const halfhash_index *index,
                                             halfhash_index_settings *settings);

/* Adds rows. A row replaces any with the same id. An id is any number but -1, and with NULL the ids
 * count up from the next id. If the call fails, nothing has changed: with
 * HALFHASH_ERROR_CAPACITY, make a larger copy. Now and then a call also sorts the rows. */
HALFHASH_API int halfhash_index_add(halfhash_index *index, const halfhash_rows *rows,
                                    const int64_t *ids);

/* Ids that are not there are passed over. */
HALFHASH_API int halfhash_index_remove(halfhash_index *index, const int64_t *ids, size_t n_ids);

/* Adds the rows of an index with the same model and metric, as halfhash_index_add would. */
HALFHASH_API int halfhash_index_merge(halfhash_index *index, const halfhash_index *other);

/* Writes the file and sets *file_size. If that is above `capacity`, the result is
 * HALFHASH_ERROR_CAPACITY: call again with more room. With no capacity, `file` may be NULL. Saving
 * sorts the rows, so it takes an index that can be changed. */
HALFHASH_API int halfhash_index_save(halfhash_index *index, void *file, size_t capacity,
                                     size_t *file_size);

typedef struct halfhash_search {
    size_t k;     /* results for each query, from 1 */
    float effort; /* 1 or 0 is the usual work, 2 about twice that, and infinity an exact scan */
    const int64_t *allowed; /* the only ids that may be found, in any order; or NULL for all */
    size_t n_allowed;
} halfhash_search;

/* Writes k ids and distances for each query, nearest first, and at equal distances the lower id. If
 * there are fewer rows, the rest have id -1 and an infinite distance. Each thread needs its own
 * memory, whose size holds until the index changes. */
HALFHASH_API size_t halfhash_index_search_size(const halfhash_index *index,
                                               const halfhash_search *search);
HALFHASH_API int halfhash_index_search(const halfhash_index *index, const halfhash_rows *queries,
                                       const halfhash_search *search, int64_t *ids,
                                       float *distances, void *memory, size_t size);

/* Hash tables that speed up halfhash_index_within, most of all at this radius. They keep helping
 * while rows are added and removed, until the index next sorts its rows. They belong to this index,
 * not to a copy of it, and must not be used once its memory is freed or holds another index. */
typedef struct halfhash_tables halfhash_tables;

HALFHASH_API size_t halfhash_index_tables_size(const halfhash_index *index, uint32_t radius);
HALFHASH_API int halfhash_index_tables(const halfhash_tables **tables, void *memory, size_t size,
                                       const halfhash_index *index, uint32_t radius);

/* How many rows these tables do not cover, which halfhash_index_within must scan. When they are
 * many, build the tables again. */
HALFHASH_API size_t halfhash_index_scanned(const halfhash_index *index,
                                           const halfhash_tables *tables);

/* The caller's arrays. The results of query q are from offsets[q] up to offsets[q + 1]. */
typedef struct halfhash_found {
    size_t capacity; /* of ids and distances, which may be NULL if it is 0 */
    size_t *offsets; /* one more than there are queries */
    int64_t *ids;
    float *distances;
} halfhash_found;

/* Finds every code at a Hamming distance of `radius` or less, in the order of a search. The result
 * is the same with any of its tables, or with NULL. If the last offset is above the capacity, the
 * result is HALFHASH_ERROR_CAPACITY: call again with more room. */
HALFHASH_API int halfhash_index_within(const halfhash_index *index, const halfhash_tables *tables,
                                       const uint8_t *codes, size_t n_codes, uint32_t radius,
                                       const halfhash_found *found);

#ifdef __cplusplus
}
#endif

#endif
