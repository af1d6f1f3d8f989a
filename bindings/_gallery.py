"""The public `Gallery` class."""

import warnings
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from halfhash._files import StrPath
from halfhash.bindings._collection import Collection
from halfhash.bindings._images import as_pixels, is_photo, within_limit
from halfhash.bindings._integers import check_integer
from halfhash.bindings._keypoints import pixel_model
from halfhash.bindings._model import Model
from halfhash.bindings._native.gallery import (
    MAX_NAME_BYTES,
    MAX_PICTURE_KEYPOINTS,
    MAX_PICTURES,
    NativeGallery,
    Picture,
    encode_name,
)
from halfhash.bindings._native.kernels import cpu_mask
from halfhash.bindings._sighting import Sighting

if TYPE_CHECKING:
    import PIL.Image


class Gallery(Collection[NativeGallery]):
    """Named pictures, which it finds in camera frames. It keeps their keypoints and no pixels.

    Threads may find at once, and a change waits for them. docs/guides/recognition.md is the guide.

    Parameters
    ----------
    model : Model, name or path
        A model of the pixel front end.
    n_keypoints : int
        The most to keep of each picture, up to 2,000.

    Examples
    --------
    >>> gallery = halfhash.Gallery()
    >>> gallery.add("poster", "poster.jpg")
    >>> [sighting.name for sighting in gallery.find("street.jpg")]
    """

    __slots__ = ()
    _native_type = NativeGallery

    def __init__(self, model: Model | StrPath = "pixels-128", n_keypoints: int = 250) -> None:
        chosen = pixel_model(model)
        count = check_integer("n_keypoints", n_keypoints, 1, MAX_PICTURE_KEYPOINTS)
        native = NativeGallery.create((chosen._encoder.model, count), cpu_mask())
        super().__init__(native, chosen)

    @property
    def model(self) -> Model:
        assert self._model
        return self._model

    @property
    def n_keypoints(self) -> int:
        return int(self._native.settings.n_keypoints)

    @property
    def names(self) -> list[str]:
        """In the order in which the pictures were added."""
        return [picture.name for picture in self._pictures]

    def __contains__(self, name: object) -> bool:
        try:
            text = _checked_name(name)
        except (TypeError, ValueError):
            return False
        with self._lock:
            return text in self._native

    def add(
        self, name: str, image: "ArrayLike | StrPath | PIL.Image.Image", *, bgr: bool = False
    ) -> None:
        """Add a picture, in place of any with the same name. `image` is as for `extract`.

        It warns if the picture has too little texture, or looks the same as another.
        """
        text, pixels = _checked_name(name), as_pixels(image)
        size = pixels.shape[1], pixels.shape[0]
        arguments = text, within_limit(pixels), bool(bgr) and not is_photo(image), size
        with self._lock.alone():
            self._make_room([text])
            added = self._native.add(*arguments)
        if added.is_plain:
            warnings.warn(
                f"{name!r} has too little texture to be found reliably: it gave "
                f"{added.n_keypoints} keypoints. Use a larger picture, or one with more detail.",
                stacklevel=2,
            )
        if added.duplicate is not None:
            warnings.warn(
                f"{name!r} looks like a duplicate of {added.duplicate!r}. Both are kept, and a "
                "frame may show either first.",
                stacklevel=2,
            )

    def remove(self, name: str) -> None:
        """Remove a picture, or raise KeyError if none has this name."""
        text = _checked_name(name)
        with self._lock.alone():
            if text not in self._native:
                self._native.check()  # Damage may have hidden the name.
                raise KeyError(f"The gallery has no picture named {name!r}.")
            self._make_room([])
            self._native.remove(text)

    def merge(self, other: "Gallery") -> None:
        """Add the pictures of a gallery with the same model and number of keypoints."""
        if other is self:
            return
        with self._merging(other):
            before = len(self._native)
            self._make_room([encode_name(picture.name) for picture in other._native.pictures()])
            self._native.merge(other._native)
            replaced = before + len(other._native) - len(self._native)
        if replaced:
            warnings.warn(
                f"Both galleries had {replaced:,} of the names, and the other's pictures replaced "
                "these. To keep all pictures, give each its own name.",
                stacklevel=2,
            )

    def find(
        self, frame: "ArrayLike | StrPath | PIL.Image.Image", *, bgr: bool = False
    ) -> list[Sighting]:
        """The pictures that a frame shows, best first. `frame` is as an image for `extract`."""
        pixels = as_pixels(frame)
        small = within_limit(pixels)
        with self._lock:
            found = self._native.find(small, bool(bgr) and not is_photo(frame))
        if small is not pixels:
            zoom = np.divide(pixels.shape[1::-1], small.shape[1::-1])
            shift = (zoom - 1) / 2
            back = np.vstack([np.c_[np.diag(zoom), shift], [0, 0, 1]])
            found = [(one, n, corners * zoom + shift, back @ h) for one, n, corners, h in found]
        return [
            Sighting(picture.name, inliers, corners, homography, (picture.width, picture.height))
            for picture, inliers, corners, homography in found
        ]

    def __repr__(self) -> str:
        return f"<halfhash.Gallery: {len(self):,} pictures, {self._kind}>"

    @property
    def _kind(self) -> str:
        return f"model {self.model.fingerprint:#018x} and {self.n_keypoints} keypoints a picture"

    @property
    def _pictures(self) -> list[Picture]:
        with self._lock:
            return self._native.pictures()

    def _make_room(self, names: list[bytes]) -> None:
        """Make the gallery one that can be changed, and can take pictures with these names."""
        if self._native.file is not None:
            self._grow(0, 0)
        new = [name for name in names if name not in self._native]
        count, room, name_bytes = len(self._native), self._native.settings, sum(map(len, new))
        if count + len(new) > MAX_PICTURES:
            raise ValueError(
                f"A gallery holds up to {MAX_PICTURES:,} pictures. Split them among several."
            )
        if (
            count + len(new) > room.capacity
            or self._native.name_bytes + name_bytes > room.name_bytes
        ):
            self._grow(len(new), name_bytes)

    def _grow(self, n_pictures: int, name_bytes: int) -> None:
        """Copy the gallery, with room for these and for half as much again as it has."""
        count, used = len(self._native), self._native.name_bytes
        self._native = self._native.copy(
            min(max(n_pictures, count // 2, 16), MAX_PICTURES - count),
            min(name_bytes + used // 2 + 1024, MAX_PICTURES * MAX_NAME_BYTES - used),
        )


Gallery.__module__ = "halfhash"


def _checked_name(name: object) -> bytes:
    if not isinstance(name, str):
        raise TypeError(f"A picture's name is text, not {type(name).__name__}. It comes first.")
    try:
        text = encode_name(name)
    except UnicodeEncodeError:
        raise ValueError(f"The name {name!r} has half of a surrogate pair. Remove it.") from None
    if len(text) > MAX_NAME_BYTES:
        raise ValueError(f"The name has {len(text):,} bytes, and the limit is {MAX_NAME_BYTES:,}.")
    return text
