/* Homographies and poses. Each file calls only those above it. */
/* clang-format off */
#include "geometry/refine.c"
