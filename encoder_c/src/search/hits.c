/* Collecting hits, in heaps or in buckets. */
#include "kernels.h"

/* Without branches, since the heap's comparisons cannot be predicted. Distances are never negative.
 */
static inline bool search_comes_before(const halfhash_hit *a, const halfhash_hit *b) {
    const uint32_t nearer = (uint32_t)a->distance < (uint32_t)b->distance + (a->index < b->index);
    return (uint32_t)a->query < (uint32_t)b->query + nearer;
}

/* Puts `hit` in place of heap[at], in a heap whose top comes last. */
static void search_sift_down(halfhash_hit *heap, size_t size, size_t at, const halfhash_hit *hit) {
    for (size_t child; (child = 2 * at + 1) < size; at = child) {
        if (child + 1 < size)
            child += search_comes_before(&heap[child], &heap[child + 1]);
        if (!search_comes_before(hit, &heap[child]))
            break;
        search_copy_hit(&heap[at], &heap[child]);
    }
    search_copy_hit(&heap[at], hit);
}

static void search_make_heap(halfhash_hit *hits, size_t count) {
    halfhash_hit moved;
    for (size_t at = count / 2; at--;) {
        search_copy_hit(&moved, &hits[at]);
        search_sift_down(hits, count, at, &moved);
    }
}

static void search_sort_heap(halfhash_hit *heap, size_t count) {
    halfhash_hit moved;
    while (count-- > 1) {
        search_copy_hit(&moved, &heap[count]);
        search_copy_hit(&heap[count], &heap[0]);
        search_sift_down(heap, count, 0, &moved);
    }
}

static inline void search_collect(search_collector *out, search_group *group, size_t lane,
                                  size_t index) {
    halfhash_hit hit;
    search_set_hit(&hit, (int32_t)(out->first_query + lane), (int32_t)index,
                   (int32_t)group->distances[lane]);
    halfhash_hit *best = out->k ? out->hits + lane * out->k : NULL;
    if (SEARCH_BUCKETS && out->buckets) {
        group->limits[lane] = search_add_to_buckets(&out->buckets[lane], best, out->k, &hit);
    } else if (best) {
        search_sift_down(best, out->k, 0, &hit);
        group->limits[lane] = (uint32_t)best->distance;
    } else {
        if (out->count < out->capacity)
            search_copy_hit(&out->hits[out->count], &hit);
        out->count += out->count < SIZE_MAX;
    }
}
