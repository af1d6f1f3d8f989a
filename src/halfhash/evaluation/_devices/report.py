"""Parse and validate the JSON reports that the timing harness prints."""

import json
import math
import re
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from halfhash._files import StrPath
from halfhash.bindings import FIND_STAGES, STAGES

INSTRUCTIONS = "instructions"
_EXTRACTION_JOBS = {stage: f"until_{stage}" for stage in STAGES}
_FIND_JOBS = {stage: f"find_until_{stage}" for stage in FIND_STAGES}
# In the order that the harness runs them.
JOBS = ("batch", "single", "projection", "match", *_EXTRACTION_JOBS.values(), *_FIND_JOBS.values())
_FORMAT_KEY, _FORMAT_VERSION = "halfhash_harness", 1
_START = re.compile(rf'\{{\s*"{_FORMAT_KEY}"')


@dataclass(frozen=True)
class Cost:
    """The median of several samples, and their interquartile range, which is 0 for a count."""

    median: float
    spread: float


@dataclass(frozen=True)
class Frame:
    """The grey frame on which the harness of a pixel model runs extraction."""

    width: int
    height: int
    n_keypoints: int


@dataclass(frozen=True)
class GalleryFrame:
    """The size of the harness's gallery, and the grey frame in which it finds pictures."""

    n_pictures: int
    width: int
    height: int
    n_sightings: int


@dataclass(frozen=True)
class KernelCosts:
    """One kernel's costs: per row in a batch, per single row, and per pair of codes matched.

    `projection` is per row of an int8 projection, or None if that did not fit on the device.
    `until` is None without a frame. For each stage of extraction, it holds the cost of a frame up
    to the end of that stage. `find_until` does so for a gallery, and is None without one.
    """

    name: str
    search_kernel: str
    batch: Cost
    single: Cost
    projection: Cost | None
    match: Cost
    until: dict[str, Cost] | None = field(default=None, hash=False)
    find_until: dict[str, Cost] | None = field(default=None, hash=False)

    @property
    def stages(self) -> dict[str, float]:
        """The own cost of each stage of a frame. One that is lost in the noise counts as 0."""
        ends = {stage: cost.median for stage, cost in (self.find_until or self.until or {}).items()}
        steps = pairwise([0.0, *ends.values()])
        return {stage: max(0.0, b - a) for stage, (a, b) in zip(ends, steps, strict=True)}

    @property
    def extraction(self) -> Cost | None:
        """The cost of a whole frame's keypoints and codes."""
        return self.until[STAGES[-1]] if self.until else None

    @property
    def recognition(self) -> Cost | None:
        """The cost of a whole frame's sightings."""
        return self.find_until[FIND_STAGES[-1]] if self.find_until else None


@dataclass(frozen=True)
class DeviceReport:
    """One run of the harness in which the device gave the host's codes. The best kernel is last."""

    device: str
    fingerprint: int
    n_features: int
    n_bits: int
    dtype: str
    n_rows: int
    n_codes: int
    unit: str
    kernels: tuple[KernelCosts, ...]
    frame: Frame | None = None
    gallery: GalleryFrame | None = None

    @property
    def _frame_job(self) -> str | None:
        """What the harness did with its frame, in words."""
        if scene := self.gallery:
            among = f"{scene.n_pictures:,} picture{'' if scene.n_pictures == 1 else 's'}"
            return f"{scene.width} x {scene.height} frame to its sightings among {among}"
        if frame := self.frame:
            return (
                f"{frame.width} x {frame.height} frame to {frame.n_keypoints:,} keypoints and codes"
            )
        return None

    def to_dict(self) -> dict[str, Any]:
        """Return the harness's own format, which `read_device_reports` reads back from JSON."""
        fields = asdict(self)
        fields["fingerprint"] = f"{self.fingerprint:#018x}"
        for kernel in fields["kernels"]:
            for key, jobs in (("until", _EXTRACTION_JOBS), ("find_until", _FIND_JOBS)):
                kernel.update({jobs[stage]: c for stage, c in (kernel.pop(key) or {}).items()})
        fields = {key: value for key, value in fields.items() if value is not None}
        return {_FORMAT_KEY: _FORMAT_VERSION, "correct": True} | fields


def read_device_reports(path: StrPath) -> list[DeviceReport]:
    """Read each report in a file of the harness's output. The device is named after the file.

    Text around a report, as in the log of a serial console, is skipped. A report from a device
    whose codes differed from the host's raises ValueError.
    """
    data = Path(path).read_bytes()
    # Windows PowerShell redirects output as UTF-16.
    text = data.decode(json.detect_encoding(data), "replace")
    try:
        return [as_report(fields, Path(path).stem) for fields in find_reports(text)]
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def find_reports(text: str) -> list[dict[str, Any]]:
    """Return the fields of each report in `text`. Raise if there is none, or if one failed."""
    try:
        found = [json.JSONDecoder().raw_decode(text, m.start())[0] for m in _START.finditer(text)]
    except json.JSONDecodeError as error:
        raise ValueError(
            f"The harness's report is cut or garbled at line {error.lineno}. Run it again."
        ) from None
    if not found:
        raise ValueError("There is no report of the timing harness. Save all that it prints.")
    for fields in found:
        _check_outcome(fields)
    return found


def as_report(fields: dict[str, Any], device: str) -> DeviceReport:
    try:
        frame = _frame(fields["frame"]) if "frame" in fields else None
        gallery = _gallery(fields["gallery"]) if "gallery" in fields else None
        kernels = tuple(_kernel(kernel, bool(frame), bool(gallery)) for kernel in fields["kernels"])
        if not kernels:
            raise ValueError("no kernels")
        return DeviceReport(
            device=str(fields.get("device", device)),
            fingerprint=int(fields["fingerprint"], 16),
            n_features=int(fields["n_features"]),
            n_bits=int(fields["n_bits"]),
            dtype=str(fields["dtype"]),
            n_rows=int(fields["n_rows"]),
            n_codes=int(fields["n_codes"]),
            unit=str(fields["unit"]),
            kernels=kernels,
            frame=frame,
            gallery=gallery,
        )
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        problem = f"no field {error}" if isinstance(error, KeyError) else error
        raise ValueError(
            f"The report is not as the harness writes it ({problem}). Run it again."
        ) from None


def _check_outcome(fields: dict[str, Any]) -> None:
    if fields[_FORMAT_KEY] != _FORMAT_VERSION:
        raise ValueError(
            f"The report has format {fields[_FORMAT_KEY]}, and this halfhash reads format "
            f"{_FORMAT_VERSION}. Read it with the halfhash that built the harness."
        )
    if "error" in fields:
        raise ValueError(f"The harness stopped with an error: {fields['error']}.")
    if fields.get("correct") is not True:
        raise ValueError(
            "The device's results differ from the host's, so nothing was timed: "
            f"{json.dumps(fields.get('checks'))}. Build without -ffast-math, and check that the "
            "stack has room."
        )


def _frame(fields: dict[str, Any]) -> Frame:
    return Frame(int(fields["width"]), int(fields["height"]), int(fields["n_keypoints"]))


def _gallery(fields: dict[str, Any]) -> GalleryFrame:
    keys = "n_pictures", "width", "height", "n_sightings"
    return GalleryFrame(*(int(fields[key]) for key in keys))


def _kernel(fields: dict[str, Any], has_frame: bool, has_gallery: bool) -> KernelCosts:
    def costs(jobs: dict[str, str]) -> dict[str, Cost]:
        return {stage: _cost(fields[job]) for stage, job in jobs.items()}

    return KernelCosts(
        name=str(fields["name"]),
        search_kernel=str(fields["search_kernel"]),
        batch=_cost(fields["batch"]),
        single=_cost(fields["single"]),
        projection=_cost(fields["projection"]) if fields.get("projection") else None,
        match=_cost(fields["match"]),
        until=costs(_EXTRACTION_JOBS) if has_frame else None,
        find_until=costs(_FIND_JOBS) if has_gallery else None,
    )


def _cost(fields: dict[str, Any]) -> Cost:
    cost = Cost(float(fields["median"]), float(fields["spread"]))
    if not (0 < cost.median < math.inf and 0 <= cost.spread < math.inf):
        raise ValueError(f"a median of {cost.median:g} with a spread of {cost.spread:g}")
    return cost
