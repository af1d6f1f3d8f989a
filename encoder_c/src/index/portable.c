/* The kernels in plain C99. They define the results that every other kernel must give. */
#include "../search/distance.h"
#include "kernels.h"

static size_t index_keep_near_portable(const index_run *run, const uint8_t *query, uint32_t limit,
                                       uint32_t *keys) {
    const size_t n_bytes = run->list.n_bytes;
    size_t count = 0;
    for (size_t at = run->from; at < run->to; at++) {
        const uint32_t distance = search_distance(query, run->list.codes + at * n_bytes, n_bytes);
        keys[count] = distance << INDEX_PLACE_BITS | (uint32_t)(at - run->origin);
        count += distance < limit;
    }
    return count;
}
