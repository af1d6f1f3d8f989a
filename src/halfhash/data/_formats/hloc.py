"""hloc's feature files: an HDF5 group for each image, whose descriptors are columns."""

from collections.abc import Mapping
from typing import Any

from halfhash.data._formats.arrays import Entry, Rows


def descriptors_of(datasets: Mapping[str, Any]) -> list[str]:
    """Name the datasets that have a column for each keypoint, if all descriptors do.

    The whole file decides, since an image may have as many keypoints as features.
    """
    names = [name for name in datasets if name.rpartition("/")[2] == "descriptors"]
    for name in names:
        keypoints = datasets.get(name.removesuffix("descriptors") + "keypoints")
        shape = datasets[name].shape
        if keypoints is None or len(shape) != 2 or keypoints.shape != (shape[1], 2):
            return []
    return names


def joined(entries: Mapping[str, Entry]) -> Entry:
    """The rows of all images, one after another."""
    widths = sorted({entry.shape[1] for entry in entries.values()})
    if len(widths) > 1:
        return Entry.unreadable(
            f"its images have descriptors of {widths[0]:,} and of {widths[-1]:,} features. "
            f"Name one image, with a key such as {next(iter(entries))}"
        )
    shape = sum(entry.shape[0] for entry in entries.values()), widths[0]
    return Entry(shape, lambda: Rows.joined([entry.open() for entry in entries.values()]))
