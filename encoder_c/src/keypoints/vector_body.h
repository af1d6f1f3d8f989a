/* Every kernel but filter_line, for an instruction set that has all the primitives. See
 * simd/common.h. */
#include "detect_body.h"
#include "grey_body.h"
#include "lanes_body.h"

#include "gather_body.h"

#include "describe_body.h"

static void ISA(keypoints_use)(keypoints_kernels *kernels) {
    kernels->to_grey = ISA(keypoints_to_grey);
    kernels->filter_columns = ISA(keypoints_filter_columns);
    kernels->filter_line = ISA(keypoints_filter_line);
    kernels->respond = ISA(keypoints_respond);
    kernels->find_maxima = ISA(keypoints_find_maxima);
    kernels->describe = ISA(keypoints_describe);
}
