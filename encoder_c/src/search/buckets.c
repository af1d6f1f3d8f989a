/* One query's k nearest so far, in a constant time for each hit where a heap takes log k.
 *
 * The hits are chained by distance, the latest first, and each one's `query` leads to the next.
 * Since indices only rise, the hit to drop is the first at the farthest distance. */
#include "kernels.h"

enum { SEARCH_END = -1 };

static void search_clear_buckets(search_buckets *buckets) {
    buckets->count = 0;
    buckets->farthest = 0;
    for (size_t at = 0; at < SEARCH_CHAINS; at++)
        buckets->chains[at] = SEARCH_END;
}

/* Lowers `farthest` to a distance that some hit has, and returns the link to the first such. */
static inline int32_t *search_farthest_link(search_buckets *buckets, halfhash_hit *hits) {
    for (;; buckets->farthest--)
        for (int32_t *link = &buckets->chains[(uint32_t)buckets->farthest % SEARCH_CHAINS];
             *link != SEARCH_END; link = &hits[*link].query)
            if (hits[*link].distance == buckets->farthest)
                return link;
}

static inline int32_t search_unlink_farthest(search_buckets *buckets, halfhash_hit *hits) {
    int32_t *link = search_farthest_link(buckets, hits);
    const int32_t at = *link;
    *link = hits[at].query;
    return at;
}

/* Returns the distance that a later hit must be below. */
static inline uint32_t search_add_to_buckets(search_buckets *buckets, halfhash_hit *hits, size_t k,
                                             const halfhash_hit *hit) {
    const int32_t at =
        buckets->count < k ? (int32_t)buckets->count++ : search_unlink_farthest(buckets, hits);
    int32_t *chain = &buckets->chains[(uint32_t)hit->distance % SEARCH_CHAINS];
    search_set_hit(&hits[at], *chain, hit->index, hit->distance);
    *chain = at;
    if (buckets->count == k && hit->distance <= buckets->farthest)
        search_farthest_link(buckets, hits);
    else if (hit->distance > buckets->farthest)
        buckets->farthest = hit->distance;
    return (uint32_t)(buckets->count < k ? INT32_MAX : buckets->farthest);
}

/* Gives each hit its rank, and then moves it there. */
static void search_sort_buckets(search_buckets *buckets, halfhash_hit *hits, int32_t query) {
    for (size_t rank = buckets->count; rank--;)
        hits[search_unlink_farthest(buckets, hits)].query = (int32_t)rank;
    for (size_t at = 0; at < buckets->count; at++) {
        while ((size_t)hits[at].query != at) {
            halfhash_hit *place = &hits[hits[at].query], moved;
            search_copy_hit(&moved, place);
            search_copy_hit(place, &hits[at]);
            search_copy_hit(&hits[at], &moved);
        }
        hits[at].query = query;
    }
}
