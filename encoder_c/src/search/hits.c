/* Collecting hits, in heaps or in buckets. */
#include "kernels.h"

static bool search_comes_before(const halfhash_hit *a, const halfhash_hit *b) {
    if (a->query != b->query)
        return a->query < b->query;
    return a->distance != b->distance ? a->distance < b->distance : a->index < b->index;
}

/* Puts `hit` in place of heap[at], in a heap whose top comes last. */
static void search_sift_down(halfhash_hit *heap, size_t size, size_t at, const halfhash_hit *hit) {
    for (size_t child; (child = 2 * at + 1) < size; at = child) {
        if (child + 1 < size && search_comes_before(&heap[child], &heap[child + 1]))
            child++;
        if (!search_comes_before(hit, &heap[child]))
            break;
        search_copy_hit(&heap[at], &heap[child]);
    }
    search_copy_hit(&heap[at], hit);
}

/* Heapsort, whose first turns make the heap. */
static void search_sort(halfhash_hit *hits, size_t count) {
    for (size_t at = count / 2; count > 1;) {
        halfhash_hit moved;
        halfhash_hit *next = &hits[at ? --at : --count];
        search_copy_hit(&moved, next);
        search_copy_hit(next, &hits[at]);
        search_sift_down(hits, count, at, &moved);
    }
}

static inline void search_collect(search_collector *out, search_group *group, size_t lane,
                                  size_t index) {
    halfhash_hit hit;
    search_set_hit(&hit, (int32_t)(out->first_query + lane), (int32_t)index,
                   (int32_t)group->distances[lane]);
    if (SEARCH_BUCKETS && out->buckets) {
        group->limits[lane] =
            search_add_to_buckets(&out->buckets[lane], out->hits + lane * out->k, out->k, &hit);
    } else if (out->k) {
        halfhash_hit *best = out->hits + lane * out->k;
        search_sift_down(best, out->k, 0, &hit);
        group->limits[lane] = (uint32_t)best->distance;
    } else {
        if (out->count < out->capacity)
            search_copy_hit(&out->hits[out->count], &hit);
        out->count += out->count < SIZE_MAX;
    }
}
