/* Homographies and poses. Each file calls only those above it. */
/* clang-format off */
#include "geometry/refine.c"
#include "geometry/matches.c"
#include "geometry/sample.c"
#include "geometry/support.c"
#include "geometry/optimise.c"
#include "geometry/find.c"
#include "geometry/pose.c"
