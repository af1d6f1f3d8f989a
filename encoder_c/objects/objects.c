/* What halfhash_objects.h declares. Each file calls only those above it. */
/* clang-format off */
#include "results.c"
#include "contents.c"
#include "image.c"
#include "model.c"
#include "index.c"
#include "gallery.c"
