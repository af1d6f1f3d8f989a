/* Pixels to keypoints, rows and codes. Each file calls only those above it. */
/* clang-format off */
#include "keypoints/portable.c"
#include "keypoints/avx2.c"
#include "keypoints/avx512.c"
#include "keypoints/helium.c"
#include "keypoints/neon.c"
#include "keypoints/wasm.c"
#include "keypoints/dispatch.c"
#include "keypoints/candidates.c"
#include "keypoints/pyramid.c"
#include "keypoints/select.c"
#include "keypoints/extract.c"
