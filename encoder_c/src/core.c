/* What every module may use: statuses, CPU features, the arena and the file container. */

#include "core/cpu.c"
#include "core/crc32.c"
#include "core/status.c"
