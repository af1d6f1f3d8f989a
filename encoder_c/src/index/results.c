/* A query's results, in the caller's arrays, as a heap whose top is the farthest. */
#include "index.h"

typedef struct {
    int64_t *ids;
    float *distances;
    size_t count;
} index_results;

static bool index_comes_before(const index_results *results, size_t at, float distance,
                               int64_t id) {
    const float here = results->distances[at];
    return here < distance || (!(distance < here) && results->ids[at] < id);
}

/* Puts a result in place of the one at `at`, in a heap of `size`. */
static void index_sift_down(const index_results *heap, size_t size, size_t at, float distance,
                            int64_t id) {
    for (size_t child; (child = 2 * at + 1) < size; at = child) {
        child += child + 1 < size &&
                 index_comes_before(heap, child, heap->distances[child + 1], heap->ids[child + 1]);
        if (index_comes_before(heap, child, distance, id))
            break;
        heap->distances[at] = heap->distances[child];
        heap->ids[at] = heap->ids[child];
    }
    heap->distances[at] = distance;
    heap->ids[at] = id;
}

static void index_make_heap(const index_results *results) {
    for (size_t at = results->count / 2; at--;)
        index_sift_down(results, results->count, at, results->distances[at], results->ids[at]);
}

static void index_sort_results(const index_results *results) {
    index_make_heap(results);
    for (size_t last = results->count; last-- > 1;) {
        const float distance = results->distances[last];
        const int64_t id = results->ids[last];
        results->distances[last] = results->distances[0];
        results->ids[last] = results->ids[0];
        index_sift_down(results, last, 0, distance, id);
    }
}

/* Keeps a row if it is among the `k` nearest so far. */
static void index_offer(index_results *best, size_t k, const halfhash_index *index, size_t row,
                        float distance) {
    if (best->count < k) {
        best->distances[best->count] = distance;
        best->ids[best->count] = index_id_at(index, row);
        if (++best->count == k)
            index_make_heap(best);
    } else if (distance <= best->distances[0]) {
        const int64_t id = index_id_at(index, row);
        if (!index_comes_before(best, 0, distance, id))
            index_sift_down(best, k, 0, distance, id);
    }
}
