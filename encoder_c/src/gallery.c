/* Named pictures, found in camera frames. Each file calls only those above it. */
/* clang-format off */
#include "gallery/features.c"
#include "gallery/vote.c"
#include "gallery/score.c"
#include "gallery/verify.c"
#include "gallery/find.c"
#include "gallery/edit.c"
#include "gallery/memory.c"
#include "gallery/file.c"
