"""Write the keypoints of photos as .npz or HDF5. docs/reference/files.md has the layouts."""

import io
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from halfhash._extras import require
from halfhash._files import StrPath, check_output, replacing
from halfhash.bindings import Keypoints, Model

_HDF5_SUFFIXES = (".h5", ".hdf5")
KEYPOINT_SUFFIXES = (".npz", *_HDF5_SUFFIXES)
# The name in a file of each field of Keypoints. The first two are hloc's.
_NAMES = {
    "points": "keypoints",
    "strengths": "scores",
    "sizes": "sizes",
    "angles": "angles",
    "codes": "codes",
}


@dataclass(frozen=True, eq=False)
class PhotoKeypoints:
    """`size` is the upright photo's width and height."""

    name: str
    size: tuple[int, ...]
    keypoints: Keypoints


def check_keypoints_output(path: StrPath) -> None:
    check_output(path)
    # A name with no extension, such as /dev/stdout, gets .npz.
    if Path(path).suffix.lower() not in (*KEYPOINT_SUFFIXES, ""):
        raise ValueError(f"Cannot write {path}: keypoints are written as .npz or .h5. Use one.")
    if _is_hdf5(path):
        require("h5py")


def photo_names(sources: Sequence[Path], files: Sequence[Path]) -> list[str]:
    """Each file's path below the deepest folder that holds all the sources."""
    folders = [_absolute(source if source.is_dir() else source.parent) for source in sources]
    root = os.path.commonpath(folders)
    names = (_absolute(file).relative_to(root).as_posix() for file in files)
    # HDF5 takes only valid UTF-8, which a file's name need not be.
    return [os.fsencode(name).decode(errors="backslashreplace") for name in names]


def save_keypoints(
    path: StrPath, model: Model, photos: Sequence[PhotoKeypoints], *, with_rows: bool = False
) -> None:
    names = _NAMES | ({"rows": "rows"} if with_rows else {})
    about = {"fingerprint": f"{model.fingerprint:#018x}", "n_bits": model.n_bits}
    with replacing(path) as file:
        if _is_hdf5(path):
            file.write(_as_hdf5(photos, names, about))
        else:
            np.savez(file, **_joined(photos, names), **about)  # type: ignore[arg-type]


def _is_hdf5(path: StrPath) -> bool:
    return Path(path).suffix.lower() in _HDF5_SUFFIXES


def _absolute(path: Path) -> Path:
    """Unlike `resolve`, this keeps the names of links, which are the names that the user sees."""
    return Path(os.path.normpath(path.absolute()))


def _joined(photos: Sequence[PhotoKeypoints], names: dict[str, str]) -> dict[str, Any]:
    return {
        **{
            name: np.concatenate([getattr(photo.keypoints, field) for photo in photos])
            for field, name in names.items()
        },
        "photos": np.array([photo.name for photo in photos]),
        "image_sizes": np.array([photo.size for photo in photos], np.int64),
        "offsets": np.cumsum([0, *(len(photo.keypoints) for photo in photos)], dtype=np.int64),
    }


def _as_hdf5(
    photos: Sequence[PhotoKeypoints], names: dict[str, str], about: dict[str, Any]
) -> memoryview:
    """Built in memory, since h5py reads back and seeks in the file that it writes."""
    content = io.BytesIO()
    with require("h5py").File(content, "w") as root:
        root.attrs.update(about)
        for photo in photos:
            group = root.create_group(photo.name)
            group["image_size"] = np.array(photo.size, np.int64)
            for field, name in names.items():
                group[name] = getattr(photo.keypoints, field)
    return content.getbuffer()
