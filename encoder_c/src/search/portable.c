/* The scan in plain C99. It defines the results that every other kernel must give. */
#include "distance.h"
#include "kernels.h"

static size_t search_scan_one_portable(const search_codes *database, size_t from,
                                       const uint8_t *query, uint32_t limit, uint32_t *distance) {
    const size_t n_bytes = database->n_bytes;
    for (; from < database->count; from++) {
        const uint32_t sum = search_distance(query, database->codes + from * n_bytes, n_bytes);
        if (sum < limit) {
            *distance = sum;
            break;
        }
    }
    return from;
}
