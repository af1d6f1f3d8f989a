"""Homographies and poses on every CPU, through driver/geometry_calls.h."""

from dataclasses import dataclass, field, replace

import numpy as np
import pytest

import halfhash
from tests.encoder_c.machines import (
    AT_END,
    MACHINES,
    MORE_MACHINES,
    header,
    params,
    runner,
    sized,
    words,
)
from tests.support.geometry import (
    CAMERA,
    CORNERS,
    PICTURE,
    corner_error,
    degrees_between,
    homography_of,
    matches,
    rotation_of,
)

ARGUMENT, CAPACITY, NOT_FINITE = -1, -8, -9
# The module has no kernels, so one machine stands for each build.
NAMES = "sanitized-scalar small aarch64-dot aarch64-gcc armv7 s390x wasm32 cortex-m4 cortex-m55"
CPUS = {name: (MACHINES | MORE_MACHINES)[name] for name in NAMES.split()}


@pytest.fixture(params=params(CPUS))
def cpu(request):
    return runner(CPUS[request.param])


def pack_floats(machine, *arrays):
    return b"".join(sized(np.asarray(a, f"{machine.byte_order}f4").tobytes()) for a in arrays)


def read_floats(replies, machine):
    return np.frombuffer(replies.sized(), f"{machine.byte_order}f4")


@dataclass
class Fitted:
    status: int
    n_inliers: int
    homography: np.ndarray
    inliers: np.ndarray


@dataclass
class Fit:
    a: np.ndarray
    b: np.ndarray
    threshold: float = 3
    offset: int = AT_END
    nulls: int = 0
    shortfall: int = 0

    def pack(self, machine):
        head = header("homography", machine, self.offset) + words(self.nulls, self.shortfall)
        return head + pack_floats(machine, self.threshold, self.a, self.b)

    def unpack(self, replies, machine):
        numbers = replies.number("<i"), replies.number("<I")
        homography = read_floats(replies, machine).reshape(3, 3)
        return Fitted(*numbers, homography, np.frombuffer(replies.sized(), np.uint8))


@dataclass
class Pose:
    homography: np.ndarray
    camera: np.ndarray = field(default_factory=CAMERA.copy)
    width: float = 0.42
    size: tuple = PICTURE
    nulls: int = 0

    def pack(self, machine):
        head = header("pose", machine, AT_END) + words(self.nulls, *self.size)
        return head + pack_floats(machine, self.homography, self.camera, self.width)

    def unpack(self, replies, machine):
        status, rotation = replies.number("<i"), read_floats(replies, machine).reshape(3, 3)
        return status, rotation, read_floats(replies, machine)


def test_every_cpu_finds_the_truth_and_agrees_within_a_tenth_of_a_pixel(cpu):
    sizes = (16, 1), (17, 0.8), (47, 0.5), (300, 0.3), (1000, 0.9)
    problems = [matches(*size, noise=1, seed=seed) for size in sizes for seed in range(4)]
    problems += [matches(4), matches(400, 0.1, noise=1)]
    replies = cpu([Fit(a, b, offset=i % 9) for i, (a, b, _) in enumerate(problems)])
    for (a, b, truth), fitted in zip(problems, replies, strict=True):
        homography, inliers = halfhash.find_homography(a, b)
        assert (fitted.status, fitted.n_inliers) == (0, fitted.inliers.sum())
        assert corner_error(fitted.homography, truth, a[inliers]) < 3
        assert corner_error(fitted.homography, homography) < 0.1
        assert (fitted.inliers != inliers).sum() <= 1


def test_points_far_from_the_origin_are_told_from_outliers(cpu):
    a, b, _ = matches(100, 0.5)
    (fitted,) = cpu([Fit(a + 1e6, b - 1e6)])
    assert fitted.inliers.tolist() == [1] * 50 + [0] * 50


def test_no_homography_is_a_success_with_results_of_zero(cpu):
    a, b, _ = matches(12)
    requests = [Fit(a[:count], b[:count]) for count in range(4)]
    requests += [Fit(a, b * 0), Fit(a * 0, b), Fit(a, b * [-1, 1]), Fit(a[:, [0, 0]], b[:, [0, 0]])]
    requests += [Fit(a * 1e35, b * 1e35), Fit(a * 1e-42, b * 1e-42), Fit(a, b, 1e38)]
    requests += [Fit(a, b, 1e-44), Fit(a[:0], b[:0], nulls=0b11)]
    for fitted in cpu(requests):
        assert (fitted.status, fitted.n_inliers) == (0, 0)
        assert not fitted.homography.any()
        assert not fitted.inliers.any()


def test_a_bad_fit_is_refused_and_the_mask_is_optional(reader):
    good, spoilt = Fit(CORNERS, CORNERS), np.r_[CORNERS[:3], [(0, np.nan)]]
    cases = [(replace(good, nulls=1 << bit), ARGUMENT) for bit in (0, 1, 2, 4, 5)]
    cases += [(replace(good, threshold=value), ARGUMENT) for value in (0, -1, np.nan, np.inf)]
    cases += [(replace(good, a=spoilt), NOT_FINITE), (replace(good, b=spoilt), NOT_FINITE)]
    cases += [(replace(good, shortfall=1), CAPACITY), (replace(good, nulls=1 << 3), 0)]
    requests, statuses = zip(*cases, strict=True)
    replies = reader(requests)
    assert tuple(fitted.status for fitted in replies) == statuses
    assert replies[-1].n_inliers == 4


def test_every_cpu_recovers_a_known_pose(cpu):
    poses = [(rotation_of(tilt, 70, 200), [0.1, -0.2, z]) for tilt in (0, 4, 50) for z in (1, 9)]
    replies = cpu([Pose(homography_of(*pose, 0.42)) for pose in poses])
    for (truth, centre), (status, rotation, translation) in zip(poses, replies, strict=True):
        assert status == 0
        assert degrees_between(rotation, truth) < 0.1
        np.testing.assert_allclose(translation, centre, atol=1e-3)


def test_a_bad_pose_is_refused(reader):
    good = Pose(np.eye(3))
    requests = [replace(good, nulls=1 << bit) for bit in range(4)]
    requests += [replace(good, width=width) for width in (0, -1, np.nan, np.inf, 3e38)]
    requests += [replace(good, size=size) for size in ((0, 1), (1, 0))]
    requests += [replace(good, camera=k) for k in (CAMERA.T, -CAMERA, CAMERA * np.nan)]
    requests += [Pose(np.diag([x, 1, 1])) for x in (0, -1, np.nan, 1e38)]
    assert [reply[0] for reply in reader([good, *requests])] == [0] + [ARGUMENT] * len(requests)
