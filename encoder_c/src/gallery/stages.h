/* Parts of the gallery's calls, for timing and for Python. It is not public. */
#ifndef HALFHASH_GALLERY_STAGES_H
#define HALFHASH_GALLERY_STAGES_H

#include "../../include/halfhash_gallery.h"
#include "../core/base.h"

enum { GALLERY_EXTRACT, GALLERY_SEARCH, GALLERY_VOTE, GALLERY_VERIFY };

/* halfhash_gallery_find without the stages after `last_stage`. */
HALFHASH_INTERNAL int halfhash_gallery_find_until(int last_stage, const halfhash_gallery *gallery,
                                                  const halfhash_image *image,
                                                  halfhash_sighting *sightings, size_t capacity,
                                                  size_t *count, void *memory, size_t size);

#endif
