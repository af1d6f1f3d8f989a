/* A picture's pose. IPPE (Collins and Bartoli 2014) gives the two poses that agree with the
 * homography at the picture's centre. Each is refined over the whole picture, and the better kept.
 *
 * Lengths are in widths of the picture, and the image is that of a camera with focal length 1. */
#include "homography.h"
#include "numbers.h"

enum { GEOMETRY_GRID = 4, GEOMETRY_POSE_UNKNOWNS = 6, GEOMETRY_POSE_STEPS = 24 };

typedef struct {
    float h[9];   /* from the picture's plane to the image */
    float height; /* of the picture */
} geometry_view;

typedef struct {
    float axes[3][3]; /* the picture's, which are the rotation's columns */
    float centre[3];
} geometry_pose;

static float geometry_dot(const float *p, const float *q) {
    return p[0] * q[0] + p[1] * q[1] + p[2] * q[2];
}

static void geometry_cross(const float *p, const float *q, float *product) {
    product[0] = p[1] * q[2] - p[2] * q[1];
    product[1] = p[2] * q[0] - p[0] * q[2];
    product[2] = p[0] * q[1] - p[1] * q[0];
}

/* Cayley's rotation, about `turn` by twice the arctangent of its length. */
static void geometry_rotate(geometry_pose *pose, const float *turn) {
    const float scale = 2 / (1 + geometry_dot(turn, turn));
    for (size_t axis = 0; axis < 3; axis++) {
        float once[3], twice[3];
        geometry_cross(turn, pose->axes[axis], once);
        geometry_cross(turn, once, twice);
        for (size_t i = 0; i < 3; i++)
            pose->axes[axis][i] += scale * (once[i] + twice[i]);
    }
}

/* False unless the whole picture is in front of the camera, and faces it. */
static bool geometry_make_view(const float *homography, float width, float height,
                               const float *camera, geometry_view *view) {
    float *h = view->h;
    for (size_t at = 0; at < 9; at += 3) {
        const float *row = homography + at;
        h[at] = row[0] * width, h[at + 1] = row[1] * width;
        h[at + 2] = row[0] * (width - 1) / 2 + row[1] * (height - 1) / 2 + row[2];
    }
    for (size_t i = 0; i < 3; i++) {
        h[3 + i] = (h[3 + i] - camera[5] * h[6 + i]) / camera[4];
        h[i] = (h[i] - camera[1] * h[3 + i] - camera[2] * h[6 + i]) / camera[0];
    }
    if (h[8] == 0)
        return false;
    for (size_t i = 0; i < 9; i++)
        h[i] /= h[8];
    view->height = height / width;
    float normal[3];
    geometry_cross(h, h + 3, normal);
    return geometry_abs(h[6]) + geometry_abs(h[7]) * view->height < 2 &&
           geometry_dot(normal, h + 6) > 0;
}

/* One of IPPE's poses, for a `sign` of 1 or -1. It is solved for a camera that is turned to look at
 * the picture's centre, where the homography's derivative is a scaled corner of the rotation. */
static void geometry_first_pose(const float *h, float sign, geometry_pose *pose) {
    const float ray[3] = {h[2], h[5], 1}, length = geometry_sqrt(geometry_dot(ray, ray));
    const float turn[3] = {-ray[1] / (1 + length), ray[0] / (1 + length), 0};
    const float back[3] = {-turn[0], -turn[1], 0};
    core_fill_bytes(pose, 0, sizeof *pose);
    float *x = pose->axes[0], *y = pose->axes[1];
    for (size_t i = 0; i < 3; i++)
        x[i] = h[3 * i], y[i] = h[3 * i + 1];
    geometry_rotate(pose, back);

    /* The larger singular value of the corner. */
    const float scale =
        (geometry_sqrt(geometry_square(x[0] + y[1]) + geometry_square(x[1] - y[0])) +
         geometry_sqrt(geometry_square(x[0] - y[1]) + geometry_square(x[1] + y[0]))) /
        2;
    for (size_t i = 0; i < 3; i++) {
        x[i] = i < 2 ? x[i] / scale : 0, y[i] = i < 2 ? y[i] / scale : 0;
        pose->centre[i] = ray[i] / scale;
    }
    /* The axis that is shortened more has the depth that rounding harms less. */
    float *steep = geometry_dot(x, x) < geometry_dot(y, y) ? x : y, *other = steep == x ? y : x;
    const float depth = sign * geometry_sqrt(1 - geometry_dot(steep, steep));
    if (geometry_abs(depth) > 1e-3f) {
        other[2] = -geometry_dot(x, y) / depth;
        steep[2] = depth;
    }
    geometry_cross(x, y, pose->axes[2]);
    geometry_rotate(pose, turn);
}

/* The squared reprojection error over a grid on the picture, and the normal equations for a turn
 * and a shift. */
static float geometry_reproject(const geometry_view *view, const geometry_pose *pose,
                                geometry_equations sums) {
    float total = 0;
    core_fill_bytes(sums, 0, sizeof(geometry_equations));
    for (size_t at = 0; at < GEOMETRY_GRID * GEOMETRY_GRID; at++) {
        const size_t column = at % GEOMETRY_GRID, row = at / GEOMETRY_GRID;
        const float x = ((float)column + 0.5f) / (float)GEOMETRY_GRID - 0.5f;
        const float y = (((float)row + 0.5f) / (float)GEOMETRY_GRID - 0.5f) * view->height;
        halfhash_point seen;
        geometry_map(view->h, x, y, &seen);
        float arm[3];
        for (size_t i = 0; i < 3; i++)
            arm[i] = x * pose->axes[0][i] + y * pose->axes[1][i];
        const float nearness = 1 / (arm[2] + pose->centre[2]);
        for (size_t axis = 0; axis < 2; axis++) {
            const float projected = (arm[axis] + pose->centre[axis]) * nearness;
            const float error = (axis ? seen.y : seen.x) - projected;
            float slopes[GEOMETRY_POSE_UNKNOWNS];
            slopes[3 + axis] = nearness, slopes[4 - axis] = 0, slopes[5] = -projected * nearness;
            geometry_cross(arm, slopes + 3, slopes);
            for (size_t i = 0; i < GEOMETRY_POSE_UNKNOWNS; i++) {
                for (size_t j = i; j < GEOMETRY_POSE_UNKNOWNS; j++)
                    sums[i][j] += slopes[i] * slopes[j];
                sums[i][GEOMETRY_UNKNOWNS] += slopes[i] * error;
            }
            total += error * error;
        }
    }
    return total;
}

/* Levenberg-Marquardt, since a tilt of a frontal picture has almost no first-order effect, and
 * plain steps overshoot. Returns the error that is left. */
static float geometry_refine_pose(const geometry_view *view, geometry_pose *pose) {
    geometry_equations sums;
    float damping = 1e-3f;
    for (size_t round = 0; round < GEOMETRY_POSE_STEPS; round++) {
        const float error = geometry_reproject(view, pose, sums);
        const float turning = sums[0][0] + sums[1][1] + sums[2][2];
        for (size_t i = 0; i < 3; i++)
            sums[i][i] += damping * turning;
        for (size_t i = GEOMETRY_POSE_UNKNOWNS; i < GEOMETRY_UNKNOWNS; i++)
            sums[i][i] = 1;
        float step[GEOMETRY_UNKNOWNS];
        geometry_pose moved;
        core_copy_bytes(&moved, pose, sizeof moved);
        if (geometry_solve(sums, step)) {
            for (size_t i = 0; i < 3; i++)
                step[i] /= 2, moved.centre[i] += step[3 + i];
            geometry_rotate(&moved, step);
        }
        const bool is_better = geometry_reproject(view, &moved, sums) < error;
        if (is_better)
            core_copy_bytes(pose, &moved, sizeof moved);
        damping *= is_better ? 0.3f : 5;
    }
    return geometry_reproject(view, pose, sums);
}

static bool geometry_is_camera(const float *k) {
    return k && geometry_are_finite(k, 9) && k[0] > 0 && k[4] > 0 && k[3] == 0 && k[6] == 0 &&
           k[7] == 0 && k[8] == 1;
}

int halfhash_pose(const float homography[9], size_t width, size_t height,
                  const float camera_matrix[9], float real_width, float rotation[9],
                  float translation[3]) {
    geometry_view view;
    if (!homography || !geometry_are_finite(homography, 9) || !width || !height ||
        !geometry_is_camera(camera_matrix) || !geometry_is_positive(real_width) || !rotation ||
        !translation ||
        !geometry_make_view(homography, (float)width, (float)height, camera_matrix, &view))
        return HALFHASH_ERROR_ARGUMENT;
    geometry_pose poses[2];
    float errors[2];
    for (size_t i = 0; i < 2; i++) {
        geometry_first_pose(view.h, i ? -1.0f : 1.0f, &poses[i]);
        errors[i] = geometry_refine_pose(&view, &poses[i]);
    }
    geometry_pose *best = &poses[errors[1] < errors[0]];
    for (size_t i = 0; i < 3; i++)
        best->centre[i] *= real_width;
    if (!geometry_are_finite(best, 12))
        return HALFHASH_ERROR_ARGUMENT;
    for (size_t i = 0; i < 9; i++)
        rotation[i] = best->axes[i % 3][i / 3];
    core_copy_bytes(translation, best->centre, sizeof best->centre);
    return HALFHASH_OK;
}
