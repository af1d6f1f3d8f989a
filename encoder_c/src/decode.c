/* An autoencoder's decoder: better codes for stored rows, and distances from a query's own values.
 * Each file calls only those above it. */
/* clang-format off */
#include "decode/absent.c"
#include "decode/section.c"
#include "decode/portable.c"
#include "decode/avx2.c"
#include "decode/avx512.c"
#include "decode/neon.c"
#include "decode/wasm.c"
#include "decode/dispatch.c"
#include "decode/prepare.c"
#include "decode/rows.c"
#include "decode/norms.c"
#include "decode/refine.c"
#include "decode/query.c"
