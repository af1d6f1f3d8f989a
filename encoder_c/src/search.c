/* Exhaustive search by Hamming distance. Each file calls only those above it. */
/* clang-format off */
#include "search/buckets.c"
#include "search/hits.c"
#include "search/portable.c"
#include "search/avx2_tables.c"
#include "search/avx2.c"
#include "search/avx512.c"
#include "search/neon.c"
#include "search/helium.c"
#include "search/wasm.c"
#include "search/dispatch.c"
#include "search/nearest.c"
