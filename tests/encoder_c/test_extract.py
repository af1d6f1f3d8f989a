"""halfhash_extract on each machine, against the oracle. Unless a request has an offset, each of its
buffers ends where forbidden memory starts."""

import functools
import struct
from dataclasses import replace

import numpy as np
import pytest

import halfhash
from tests.encoder_c import blobs
from tests.encoder_c.cache import compiled
from tests.encoder_c.machines import (
    DRIVER,
    MACHINES,
    SOURCES,
    STRICT,
    Extract,
    Image,
    params,
    runner,
)
from tests.support import images, oracle, pixel_oracle, run
from tests.support.models import linear_model, pixel_model

ARGUMENT, CAPACITY, FRONT_END = -1, -8, -10
GREY, RGB, BGR, RGBA, BGRA, YUYV, RGB565_LE, RGB565_BE = range(8)
MODEL = pixel_model(256)
BLOB = MODEL.to_bytes()
SCENE = images.clouds(83, 101)


@pytest.fixture(params=params(MACHINES, also_slow=["sanitized-scalar"]))
def machine(request):
    """The portable kernels take long under sanitizers, so the quick set gives them the goldens."""
    return runner(MACHINES[request.param])


def case(grey, capacity=500, mask=None, model=MODEL, image=None, **options):
    """A request, and the keypoints, rows and codes that it must give."""
    keypoints, rows = pixel_oracle.extract(grey, capacity, mask)
    mask = None if mask is None else Image.of(mask, gap=options.pop("mask_gap", 0))
    request = Extract(model.to_bytes(), image or Image.of(grey), capacity, mask, **options)
    return request, keypoints, rows, oracle.encode(model._spec, rows).tobytes()


def check(machine, cases):
    replies = machine([request for request, *_ in cases])
    for (request, keypoints, rows, codes), found in zip(cases, replies, strict=True):
        assert found.status == 0, request
        np.testing.assert_array_equal(found.keypoints, keypoints, str(request))
        np.testing.assert_array_equal(found.rows, rows, str(request))
        assert found.codes == codes, request
    assert any(len(found.keypoints) for found in replies)


@functools.cache
def extreme_cases():
    return [case(image, 64) for image in images.extremes(62, 71).values()]


def test_black_and_white_patterns_overflow_nothing(machine):
    check(machine, extreme_cases())


def test_the_contrast_of_a_cell_of_the_largest_image_fits_32_bits():
    area = 8192**2 / np.prod(pixel_oracle.grid_shape(8192, 8192))
    for name, image in images.extremes(112, 112).items():
        keys = pixel_oracle.find_candidates(list(pixel_oracle.pyramid(image))).key
        contrast = pixel_oracle.exp(keys // 2).sum()
        assert contrast / 100**2 * area < 2**32, name  # The border holds no candidate.


@functools.cache
def size_cases():
    # A side of 36 gives the first level, and 54 the second. Vectors span up to 64 pixels of the
    # image, and 32 of a level, whose maxima lie 4 pixels from each side.
    widths = [*range(35, 40), *range(47, 56), *range(59, 70), *range(95, 101), 108, 110, 129, 133]
    shapes = [(36 + i % 4, width) for i, width in enumerate(widths)]
    shapes += [(35, 80), (53, 54), (54, 54), (55, 81), (82, 81), (1, 64), (64, 1), (1, 1)]
    return [case(images.clouds(*shape), noise=i % 2 * i) for i, shape in enumerate(shapes)]


def test_sizes_around_each_vector_width_and_the_smallest_level(machine):
    check(machine, size_cases())


@functools.cache
def longest_cases():
    return [case(images.clouds(*shape), 40) for shape in [(36, 8192), (8192, 36), (1, 8192)]]


def test_the_longest_sides(machine):
    check(machine, longest_cases())


def formats(height, width):
    """For each format: pixels, and the grey image that they stand for."""
    rgb = np.dstack([images.clouds(height, width, seed) for seed in range(3)])
    other = images.noise(height, width)
    grey = pixel_oracle.grey(rgb)
    yield GREY, grey, grey
    yield RGB, rgb, grey
    yield BGR, rgb[..., ::-1], grey
    yield RGBA, np.dstack([rgb, other]), grey
    yield BGRA, np.dstack([rgb[..., ::-1], other]), grey
    yield YUYV, np.dstack([grey, other]), grey
    n_bits = np.array([5, 6, 5])
    short = rgb >> 8 - n_bits
    grey = pixel_oracle.grey(short << 8 - n_bits | short >> 2 * n_bits - 8)
    yield RGB565_LE, (short @ [2048, 32, 1]).astype("<u2"), grey
    yield RGB565_BE, (short @ [2048, 32, 1]).astype(">u2"), grey


@functools.cache
def format_cases():
    return [
        case(grey, image=Image.of(pixels, format, gap), **options)
        for width, gap, options in [
            (36, 0, {}),
            (64, 1, {}),
            (67, 0, {"offset": 0}),
            (68, 0, {}),
            (69, 333, {}),
            (133, 5, {"offset": 3}),
        ]
        for format, pixels, grey in formats(41, width)
    ]


def test_every_format_with_and_without_gaps_between_rows(machine):
    check(machine, format_cases())


@functools.cache
def padded_frame_case():
    frame = images.clouds(480, 640)
    return case(frame, 100, image=Image.of(frame, gap=1024 - 640))


def test_a_frame_whose_last_row_has_no_padding(machine):
    check(machine, [padded_frame_case()])


def test_masks(machine):
    speckled = images.noise(*SCENE.shape) & 0x81
    masks = [speckled, images.blocks(*SCENE.shape, 20) >> 7, 0 * speckled, speckled | 1]
    check(machine, [case(SCENE, mask=mask, mask_gap=3 * i) for i, mask in enumerate(masks)])


def test_working_memory_may_hold_anything_and_lie_anywhere(machine):
    request, *expected = case(SCENE)
    requests = [replace(request, offset=offset, noise=offset * 77) for offset in range(9)]
    check(machine, [(request, *expected) for request in requests])


@functools.cache
def crowded_cases():
    y, x = np.indices((120, 150))
    board = ((x // 4 + y // 4) % 2).astype(np.uint8)
    # All ties, ever stronger candidates, ever weaker ones, and no order.
    greys = [255 * board, board * (15 + 2 * y), board * (255 - 2 * y), images.blocks(120, 150, 3)]
    greys = [grey.astype(np.uint8) for grey in greys]
    for grey in greys:
        found = pixel_oracle.find_candidates(list(pixel_oracle.pyramid(grey)))
        assert len(found) > grey.size // pixel_oracle.PIXELS_PER_CANDIDATE
    return [case(grey) for grey in greys]


def test_a_full_list_of_candidates_keeps_the_strongest(machine):
    check(machine, crowded_cases())


def test_capacities_around_a_batch_and_codes_of_any_length(machine):
    cases = [case(SCENE, capacity) for capacity in (0, 1, 31, 32, 33)]
    cases += [case(SCENE, 43, model=pixel_model(n_bits)) for n_bits in (1, 9, 1032, 4096)]
    cases.append(case(SCENE, model=linear_model(128, 20, integer=True, front_end="pixels")))
    check(machine, cases)


def test_rows_codes_and_the_encoder_are_optional(reader):
    request, keypoints, rows, codes = case(SCENE)
    nothing = keypoints[:0], rows[:0], b""
    cases = [
        (replace(request, null="rows"), keypoints, rows[:0], codes),
        (replace(request, null="codes"), keypoints, rows, b""),
        (replace(request, null="encoder codes rows"), keypoints, rows[:0], b""),
        (replace(request, null="keypoints", capacity=0), *nothing),
        (replace(request, null="pixels", image=Image(b"", 0, 50)), *nothing),
        (replace(request, null="pixels", image=Image(b"", 50, 0)), *nothing),
    ]
    check(reader, cases)


def test_each_bad_argument_is_refused(reader):
    image = Image.of(SCENE)
    good = Extract(BLOB, image, 10, mask=image)
    height, width = SCENE.shape
    pointers = ["encoder", "image", "pixels", "mask_pixels", "found", "keypoints", "memory"]
    bad_images = [
        {"format": 8},
        {"format": 0xFFFF_FFFF},
        {"width": 8193},
        {"height": 8193},
        {"stride": width - 1},
        {"format": RGB, "stride": 3 * width - 1},
    ]
    bad_masks = [*bad_images, {"format": YUYV}, {"width": width - 1}, {"height": height + 1}]
    requests = [replace(good, null=name) for name in pointers]
    requests += [replace(good, image=replace(image, **bad), mask=None) for bad in bad_images]
    requests += [replace(good, mask=replace(image, **bad)) for bad in bad_masks]
    requests.append(replace(good, capacity=65_536))
    replies = reader([good, replace(good, capacity=65_535), replace(good, shortfall=1), *requests])
    assert [reply.status for reply in replies] == [0, 0, CAPACITY] + [ARGUMENT] * len(requests)
    assert not any(len(reply.keypoints) for reply in replies[2:])


def test_only_a_model_of_this_front_end_is_taken(reader):
    def made(payload, n_features=128):
        sections = blobs.section(b"frnt", payload), blobs.half((0, 1), (2, 1))
        return blobs.blob(*sections, n_features=n_features)

    one, two = struct.pack("<I", 1), struct.pack("<I", 2)
    wrong = [made(two), made(one, 127), made(one, 129), made(b"\1"), made(one + one), made(b"")]
    wrong.append(halfhash.load("sift-256").to_bytes())
    replies = reader([Extract(blob, Image.of(SCENE), 5) for blob in [made(one), *wrong]])
    assert [(r.status, len(r.rows)) for r in replies] == [(0, 5)] + [(FRONT_END, 0)] * len(wrong)


@pytest.mark.parametrize("is_portable", [False, True])
def test_the_memory_macro_is_enough_for_any_size_and_suits_a_microcontroller(is_portable):
    words = *["-DHALFHASH_PORTABLE"] * is_portable, *STRICT, *SOURCES, DRIVER / "extract_memory.c"
    program = compiled(f"extract-memory-{is_portable}", "gcc", *words)
    *too_little, for_a_frame = run(program, 508).split()  # 64 + 16 * 508 = 8192
    assert too_little[:10] == []
    assert int(for_a_frame) <= 105_000
