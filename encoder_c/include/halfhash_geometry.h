/* The geometry of a flat thing seen by a camera. */
#ifndef HALFHASH_GEOMETRY_H
#define HALFHASH_GEOMETRY_H

#include "halfhash.h"

#ifdef __cplusplus
extern "C" {
#endif

/* In pixels, with their centres at whole numbers. */
typedef struct halfhash_point {
    float x;
    float y;
} halfhash_point;

#ifdef __cplusplus
}
#endif

#endif
