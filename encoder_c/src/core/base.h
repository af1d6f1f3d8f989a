/* What every private file starts from. */
#ifndef HALFHASH_CORE_BASE_H
#define HALFHASH_CORE_BASE_H

#include "../../include/halfhash.h"

#include <stdbool.h>

/* Marks a function that other modules call and users do not. A package, which is one file, defines
 * it as `static`. All else in a module is static already. */
#ifndef HALFHASH_INTERNAL
#define HALFHASH_INTERNAL
#endif

/* For the MSVC target, Clang has the GNU extensions and does not define __GNUC__. */
#if defined(__GNUC__) || defined(__clang__)
#define CORE_GNU
#endif

/* CORE_NOINLINE keeps a function's loops and stack frame out of a caller that may not need them.
 * CORE_PURE says that a function writes nothing, so its caller need not read memory again. */
#ifdef CORE_GNU
#define CORE_NOINLINE __attribute__((noinline))
#define CORE_PURE __attribute__((pure))
#define CORE_PREFETCH(address) __builtin_prefetch(address)
#else
#define CORE_NOINLINE
#define CORE_PURE
#define CORE_PREFETCH(address) ((void)(address))
#endif

#endif
