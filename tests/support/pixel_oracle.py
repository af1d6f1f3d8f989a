"""Front end 1 as docs/reference/front-end.md defines it, on whole images in int64.

It shares no code with the runtime. `fits` marks each value that the runtime keeps in a narrower
type, so a run also shows that nothing overflows there.
"""

import numpy as np

WIDE = [1, 4, 11, 26, 44, 56, 52, 35, 18, 7, 2, 0]
NARROW = [0, 0, 5, 20, 50, 72, 63, 34, 10, 2, 0, 0]
MIN_SIDE, BORDER, LEAST_LOG, LEVEL_BONUS, MAX_SHIFT = 24, 4, 144, 3, 48
PIXELS_PER_CANDIDATE, MAX_CELLS, KEY_OFFSET, FIRST_RANK = 64, 512, 448, 5
CONTRAST_PENALTY, CROWDING_PENALTY = 18, 20
SIZE, PATCH, WINDOW_SLOPE, SECOND_COSINE, SECOND_SINE = 11, 11, 102, 13107, 18536
GRID, SPACING = 13, 2150
OUTER_CELL = [5771, 9360, 6643, 3481, 0, 0, 0, 0, 0, 0, 0, 0]
INNER_CELL = [0, 0, 3321, 6962, 10774, 7296, 3648, 0, 0, 0, 0, 0]

POOLING = np.array([OUTER_CELL, INNER_CELL, INNER_CELL[::-1], OUTER_CELL[::-1]])
COSINES = np.rint(32768 * np.cos(np.arange(32) * np.pi / 16)).astype(np.int64).clip(-32767, 32767)
SINES = np.roll(COSINES, 8)
CANDIDATE = np.dtype([(name, np.int64) for name in ("level", "x", "y", "dx", "dy", "key")])


def fits(values, dtype=np.int16):
    values, limits = np.asarray(values, np.int64), np.iinfo(dtype)
    low, high = values.min(initial=0), values.max(initial=0)
    assert limits.min <= low <= high <= limits.max, f"{low} to {high} is no {limits.dtype}"
    return values


def top_bit(values):
    return np.frexp(values)[1].astype(np.int64) - 1


def log(values):
    top = top_bit(values)
    return 16 * top + (16 * values >> top) - 16


def exp(logs):
    assert ((logs >= 64) & (logs < 512)).all()
    return (16 + logs % 16) << (logs // 16 - 4)


def mul(a, b):
    return fits((fits(a) * fits(b) + 2**14) >> 15)


def divide(a, b, n_bits):
    assert np.all((a >= 0) & (a < b) & (b <= 2**14))
    return (a << n_bits) // b


def gain(largest, least):
    return 1 << (largest[:, None] << np.arange(8) < least).sum(axis=1)


def grey(rgb):
    return ((rgb[..., :3] @ np.array([77, 150, 29]) + 128) >> 8).astype(np.uint8)


def weighted_rows(image, weights):
    """[n, tap] is a term of row n of the shrunk image."""
    n = np.arange(2 * len(image) // 3)[:, None]
    taps = (3 * n // 2 - 5 + np.arange(12)).clip(0, len(image) - 1)
    return np.where(n % 2, weights[::-1], weights)[..., None] * image[taps]


def pyramid(image):
    """For each level: its pixels, the same in 128ths of a grey level, and its scale."""
    pixels, scale, weights = image.astype(np.int64), 2**16, WIDE
    while 2 * min(pixels.shape) // 3 >= MIN_SIDE:
        narrowed = fits(weighted_rows(pixels.T, weights).sum(axis=1).T >> 1)
        exact = fits(((weighted_rows(narrowed, weights) + 128) >> 8).sum(axis=1))
        pixels, scale, weights = fits((exact + 64) >> 7, np.uint8), scale + scale // 2, NARROW
        yield pixels, exact, scale


def neighbours(image):
    """[j, i] is the image as seen from j - 1 rows down and i - 1 columns to the right."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, 1, "edge"), (3, 3))
    return windows.transpose(2, 3, 0, 1)


def respond(exact):
    e = neighbours(exact)
    xx, yy = fits(e[1, 0] - 2 * e[1, 1] + e[1, 2]), fits(e[0, 1] - 2 * e[1, 1] + e[2, 1])
    xy = fits(e[0, 0] - e[0, 2] - e[2, 0] + e[2, 2]) >> 2
    responses = xx * yy - xy * xy
    assert abs(responses).max() < 2**28
    return responses


def refine(r):
    """The peak of the quadric through 3 x 3 responses, in 64ths of a pixel."""
    xx, yy = 2 * r[1, 1] - r[1, 0] - r[1, 2], 2 * r[1, 1] - r[0, 1] - r[2, 1]
    xy = (r[0, 2] - r[0, 0] + r[2, 0] - r[2, 2]) >> 2
    excess = (top_bit(np.max([xx, yy, abs(xy)], axis=0)) - 11).clip(0)
    gx, gy = (r[1, 2] - r[1, 0]) >> excess, (r[2, 1] - r[0, 1]) >> excess
    xx, yy, xy = (xx >> excess) + 1, (yy >> excess) + 1, xy >> excess
    xy = np.where(xx * yy > xy * xy, xy, 0)
    numerators = fits([32 * (yy * gx - xy * gy), 32 * (xx * gy - xy * gx)], np.int32)
    shifts = abs(numerators) // fits(xx * yy - xy * xy, np.int32)
    return np.sign(numerators) * np.minimum(shifts, MAX_SHIFT)


def detect(exact, level):
    r = neighbours(respond(exact))
    around = r.reshape(9, *exact.shape)
    is_peak = (r[1, 1] > around[:4]).all(axis=0) & (r[1, 1] >= around[5:]).all(axis=0)
    is_peak &= r[1, 1] >= exp(np.int64(LEAST_LOG))
    y, x = np.argwhere(is_peak[BORDER:-BORDER, BORDER:-BORDER]).T + BORDER
    keys = log(r[1, 1, y, x]) + LEVEL_BONUS * level
    fields = np.full_like(x, level), x, y, *refine(r[:, :, y, x]), keys
    return np.rec.fromarrays(fields, CANDIDATE)


def places(found, scales):
    """x and y in 256ths of a pixel from the image's edges."""
    return (64 * np.array([found.x, found.y]) + 32 + [found.dx, found.dy]) * scales >> 14


def strongest_first(keys):
    return np.argsort(-keys, kind="stable")


def grid_shape(height, width):
    rows = columns = 1
    while True:
        finer = (rows, columns + 1) if width * rows > height * columns else (rows + 1, columns)
        if finer[0] * finer[1] > MAX_CELLS:
            return rows, columns
        rows, columns = finer


def spread(found, level_shapes, shape):
    """Each candidate's key, less the penalties for its cell's contrast and crowding."""
    grid = np.array(grid_shape(*shape))
    steps = (grid * 2**15 // level_shapes[found.level]).T
    cells = np.ravel_multi_index((2 * np.array([found.y, found.x]) + 1) * steps >> 16, grid)
    contrast = np.zeros(grid.prod(), np.int64)
    np.add.at(contrast, cells, exp(found.key // 2))
    floor = (fits(contrast, np.uint32) // MAX_CELLS).sum() // 8 + 1
    smooth = np.tensordot(np.outer([1, 2, 1], [1, 2, 1]), neighbours(contrast.reshape(grid))) >> 4
    penalties = log(fits(smooth + floor, np.uint32)).ravel() * CONTRAST_PENALTY // 16
    keys = (found.key + KEY_OFFSET - penalties[cells]).clip(0)
    assert (keys < 1024).all()

    by_cell = np.lexsort([-keys, cells])
    ranks = np.empty_like(keys)
    ranks[by_cell] = np.arange(len(keys)) - np.searchsorted(cells[by_cell], cells[by_cell])
    return (keys - log(FIRST_RANK + ranks) * CROWDING_PENALTY // 16).clip(0)


def diagonals(patches):
    """The differences along the falling and the rising diagonal of each 2 x 2 square."""
    falling = patches[:, 1:, 1:] - patches[:, :-1, :-1]
    return fits(falling), fits(patches[:, :-1, 1:] - patches[:, 1:, :-1])


def patch_axis(pixel, subpixels, length):
    """Along one axis: the pixels of the angle's patch, and the weights of its gradients."""
    pixels = (pixel - PATCH // 2).clip(0, length - PATCH)[:, None] + np.arange(PATCH)
    distances = 64 * pixels[:, :-1] + 32 - (64 * pixel + subpixels)[:, None]
    t = np.minimum(abs(distances), 64 * (PATCH // 2)) * WINDOW_SLOPE
    return pixels, 32513 - mul(t, t)


def find_angles(pixels, found):
    xs, across = patch_axis(found.x, found.dx, pixels.shape[1])
    ys, down = patch_axis(found.y, found.dy, pixels.shape[0])
    falling, rising = diagonals(16 * pixels[ys[:, :, None], xs[:, None]])
    gx, gy = falling + rising, falling - rising
    terms = np.array([gx, gy, abs(gx) - abs(gy), abs(falling) - abs(rising)])
    h = fits(mul(mul(terms, across[:, None]).sum(axis=3), down >> 4).sum(axis=2))
    h = (h * gain(abs(h).max(axis=0), 4096))[..., None]

    k = np.arange(16)
    first = mul(h[0], COSINES[k]) + mul(h[1], SINES[k])
    second = mul(mul(h[2], SECOND_COSINE), COSINES[2 * k])
    second += mul(mul(h[3], SECOND_SINE), SINES[2 * k])
    heights = fits(np.hstack([second + first, second - first]))
    best = heights.argmax(axis=1)
    before, peak, after = (heights[np.arange(len(best)), (best + i) % 32] for i in (-1, 0, 1))
    share = divide(peak - before + 1, 2 * peak - before - after + 2, 10)
    return (1024 * best - 512 + share) % 2**15


def sine(angles):
    t = 4 * (8192 - abs((angles + 8192) % 2**15 - 2**14)).clip(-8191, 8191)
    return mul(t, 25733 - mul(mul(t, t), 10538 - mul(mul(t, t), 1191)))


def sample(pixels, found, angles):
    """The turned grid of each keypoint, in 128ths of a grey level."""
    ux, uy = (mul(sine(a), 2 * SPACING)[:, None, None] for a in (8192 - angles, angles))
    j, i = np.indices((GRID, GRID)) - GRID // 2
    at = found[:, None, None]
    x = 1024 * at.x + fits(16 * at.dx + i * ux - j * uy)
    y = 1024 * at.y + fits(16 * at.dy + i * uy + j * ux)
    x, fx = np.divmod(x.clip(0, 1024 * (pixels.shape[1] - 1) - 1), 1024)
    y, fy = np.divmod(y.clip(0, 1024 * (pixels.shape[0] - 1) - 1), 1024)

    def blend(a, b, share):
        return fits(a + mul(b - a, 32 * share))

    upper, lower = (blend(128 * pixels[r, x], 128 * pixels[r, x + 1], fx) for r in (y, y + 1))
    return blend(upper, lower, fy)


def find_histograms(samples):
    falling, rising = (difference >> 1 for difference in diagonals(samples))
    gx, gy = falling + rising, falling - rising
    # Axes: keypoint, row, cell along the row, direction, column.
    along = fits(np.stack([gx, gy, -gx, -gy], axis=2)).clip(0)[:, :, None]
    following, previous = np.roll(along, -1, axis=3), np.roll(along, 1, axis=3)
    weights = POOLING[:, None]
    straight = mul((along - following - previous).clip(0), weights).sum(axis=4)
    diagonal = mul(np.minimum(along, following), weights).sum(axis=4)
    pooled = np.stack([straight, diagonal], axis=4).reshape(-1, 1, GRID - 1, 32)
    return fits(mul(pooled, POOLING[..., None]).sum(axis=2)).reshape(-1, 128)


def to_bytes(histograms):
    largest = histograms.max(axis=1, initial=32)
    gains = gain(largest, 8192)
    factors = divide(511, fits(largest * gains) >> 1, 15)
    values = mul(histograms * gains[:, None], factors[:, None])
    return fits(np.min([values, values // 4 + 48, values // 8 + 128], axis=0), np.uint8)


def find_candidates(levels, mask=None):
    """Those of every level that the mask allows, however many."""
    each = [detect(exact, level) for level, (_, exact, _) in enumerate(levels)]
    found = np.concatenate([np.empty(0, CANDIDATE), *each]).view(np.recarray)
    if mask is None:
        return found
    x, y = places(found, np.array([scale for *_, scale in levels], np.int64)[found.level]) >> 8
    return found[mask[y, x] != 0]


def extract(image, n_keypoints, mask=None):
    """Of a grey image: x, y, size, angle and strength of each keypoint, and their rows."""
    levels = list(pyramid(image))
    found = find_candidates(levels, mask)
    if not len(found):
        return np.empty((0, 5)), np.empty((0, 128), np.uint8)
    found = found[np.sort(strongest_first(found.key)[: image.size // PIXELS_PER_CANDIDATE])]
    found.key = spread(found, np.array([pixels.shape for pixels, *_ in levels]), image.shape)
    found = found[strongest_first(found.key)[:n_keypoints]]

    angles, scales = np.zeros((2, len(found)), np.int64)
    rows = np.zeros((len(found), 128), np.uint8)
    for level in np.unique(found.level):
        (pixels, _, scale), here = levels[level], found.level == level
        angles[here], scales[here] = find_angles(pixels, found[here]), scale
        rows[here] = to_bytes(find_histograms(sample(pixels, found[here], angles[here])))
    x, y = (places(found, scales) - 128) / 256
    return np.column_stack(
        [x, y, (SIZE * scales >> 8) / 256, angles * 360 / 2**15, found.key]
    ), rows
