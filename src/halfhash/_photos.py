"""Read a photo as a person sees it. Pillow is imported on first use."""

import io
import os
import re
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from halfhash._extras import MissingExtraError, require
from halfhash._files import StrPath
from halfhash._pixels import MAX_PIXELS, Image, to_bytes, to_grey

if TYPE_CHECKING:
    import PIL.Image

# Pillow's other formats hold no photos, and one of them, EPS, would start Ghostscript.
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "AVIF", "BMP", "GIF", "JPEG2000", "PPM", "QOI", "SUN")
_HEIC_START = re.compile(rb"....ftyp(hei[cmsx]|hev[cmsx]|mif1|msf1)", re.DOTALL)
_BITS_TAG = 258
_COMPRESSION_TAG = 259
_PHOTOMETRIC_TAG = 262
_ORIENTATION_TAG = 274
_PLANAR_TAG = 284
_SAMPLE_FORMAT_TAG = 339
# Where the strips or tiles are.
_DATA_TAGS = frozenset({273, 324})
_CAMERA_TAGS = 0x8769
_WHITE_IS_ZERO = 0
_FLOAT = 3
_BIG_TIFF = 43
# For each EXIF orientation: whether to mirror, and then how many quarter turns to the left.
_UPRIGHT = {2: (1, 0), 3: (0, 2), 4: (1, 2), 5: (1, 1), 6: (0, 3), 7: (1, 3), 8: (0, 1)}
# A drawing lighter than this on average would fade into a white ground.
_LIGHT_DRAWING = 192
_PILLOW_SETTINGS = threading.Lock()


class _UnsupportedError(ValueError):
    """The file may be sound, and halfhash does not decode it."""


class _TooLargeError(_UnsupportedError):
    def __init__(self, name: object, size: str) -> None:
        limit = f"{MAX_PIXELS // 10**6} megapixels"
        super().__init__(f"{name} has {size} pixels, and the limit is {limit}. Scale it down.")


def read_photo(source: "StrPath | PIL.Image.Image") -> Image:
    """Return upright, opaque bytes: grey of shape (height, width), or RGB of (height, width, 3).

    A file gives its first frame, and a PIL image the frame that it is at.
    """
    import PIL.Image

    if isinstance(source, PIL.Image.Image):
        name = getattr(source, "filename", "") or "The PIL image"
        with _errors_named(name):
            return _decode(source, name)
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"The photo is a {type(source).__name__}. Give a path or a PIL image.")
    with open(source, "rb") as file, _errors_named(source):  # noqa: PTH123
        return _decode(_open(file if file.seekable() else io.BytesIO(file.read()), source), source)


def read_grey(source: "StrPath | PIL.Image.Image") -> Image:
    return to_grey(read_photo(source))


def read_exif(path: StrPath) -> dict[int, Any]:
    """A photo's main and camera tags, by number. Damaged EXIF gives only an orientation."""
    with open(path, "rb") as file, _errors_named(path):  # noqa: PTH123
        image = _open(file, path)
        with suppress(Exception), _own_limit():
            exif = image.getexif()
            return {**exif.get_ifd(_CAMERA_TAGS), **exif}
        return {_ORIENTATION_TAG: _orientation(image)}


def as_stored(upright: Image, exif: dict[int, Any]) -> Image:
    """Undo the turn that `read_photo` gave a photo with these tags."""
    mirror, turns = _UPRIGHT.get(exif.get(_ORIENTATION_TAG, 1), (0, 0))
    pixels = np.rot90(upright, -turns)
    return np.ascontiguousarray(pixels[:, ::-1] if mirror else pixels)


@contextmanager
def _errors_named(name: object) -> Iterator[None]:
    import PIL.Image

    try:
        yield
    except (_UnsupportedError, MissingExtraError, MemoryError):
        raise
    except PIL.Image.DecompressionBombError:
        raise _TooLargeError(name, f"over {2 * MAX_PIXELS:,}") from None
    # Pillow's decoders raise a dozen kinds of error for a damaged file.
    except Exception as error:
        is_unknown = isinstance(error, PIL.UnidentifiedImageError)
        cause = "" if is_unknown else f" ({' '.join(str(error).split())})"
        raise ValueError(
            f"{name} is damaged, or is not an image that Pillow reads{cause}. "
            "Copy it again, or save it as JPEG or PNG."
        ) from None


@contextmanager
def _own_limit() -> Iterator[None]:
    """Use our limit on pixels, and hide Pillow's warnings of size and of damaged metadata.

    Both settings are global, so they are changed under a lock and for as short a time as can be.
    """
    import PIL.Image

    with _PILLOW_SETTINGS, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"PIL\.")
        before, PIL.Image.MAX_IMAGE_PIXELS = PIL.Image.MAX_IMAGE_PIXELS, MAX_PIXELS
        try:
            yield
        finally:
            PIL.Image.MAX_IMAGE_PIXELS = before


def _open(file: IO[bytes], name: object) -> "PIL.Image.Image":
    """Read the header alone."""
    import PIL.Image

    PIL.Image.init()
    try:
        with _own_limit():
            return PIL.Image.open(file, formats=[f for f in _FORMATS if f in PIL.Image.OPEN])
    except PIL.UnidentifiedImageError:
        file.seek(0)
        if not _HEIC_START.match(file.read(12)):
            _refuse_if_unsupported(file, name)
            raise
    try:
        plugin = require("pillow_heif")
    except MissingExtraError as error:
        raise MissingExtraError(f"{name} is a HEIC photo. {error}") from None
    file.seek(0)
    # Registering the plug-in would change Pillow for the rest of the program.
    image: PIL.Image.Image = plugin.HeifImageFile(file)
    return image


def _refuse_if_unsupported(file: IO[bytes], name: object) -> None:
    """Pillow raises one error for a damaged header and for a kind of file that it lacks."""
    import PIL.Image
    from PIL.TiffImagePlugin import ImageFileDirectory_v2

    file.seek(0)
    start = file.read(16)
    tests: dict[str, Any] = {f: PIL.Image.OPEN[f][1] for f in _FORMATS if f in PIL.Image.OPEN}
    if len(start) == 16 and not any(accepts(start) for accepts in tests.values()):
        raise _UnsupportedError(
            f"{name} is not an image in a format that halfhash reads: it starts with "
            f"{start[:8]!r}. If it is a photo, save it as JPEG or PNG."
        )
    if not tests["TIFF"](start):
        return
    tags = ImageFileDirectory_v2(start if start[2] == _BIG_TIFF else start[:8])
    file.seek(tags.next)
    with _own_limit():
        tags.load(file)
    if _BITS_TAG in tags and not _DATA_TAGS.isdisjoint(tags):
        kind = "float" if _FLOAT in tags.get(_SAMPLE_FORMAT_TAG, ()) else "integer"
        raise _UnsupportedError(
            f"{name} is a TIFF that Pillow cannot decode, with {len(tags[_BITS_TAG])} x "
            f"{tags[_BITS_TAG][0]}-bit {kind} samples and compression "
            f"{tags.get(_COMPRESSION_TAG, 1)}. Save it as PNG, of 8 or 16 bits."
        )


def _load(image: Any) -> None:
    if image.format != "TIFF":
        image.load()
        return
    if image.mode in ("I", "F") and image.tile and image.tile[0].codec_name == "libtiff":
        # libtiff gives samples in this CPU's byte order, and Pillow would take the file's.
        layout = _layout(image.tile[0]).replace("B", "N")
        image.tile = [_with_layout(image.tile[0], layout)]
    # Of our formats, only TIFF checks the limit again as it decodes.
    with _own_limit():
        image.load()


def _decode(image: "PIL.Image.Image", name: object) -> Image:
    if image.width * image.height > MAX_PIXELS:
        raise _TooLargeError(name, f"{image.width:,} x {image.height:,}")
    pixels = _netpbm_pixels(image)
    if pixels is None:
        pixels = _opaque(_pixels(image, name))
        # Pillow turns a TIFF as it loads, and drops the tag, so this must come after.
        mirror, turns = _UPRIGHT.get(_orientation(image), (0, 0))
        pixels = np.rot90(pixels[:, ::-1] if mirror else pixels, turns)
    return np.ascontiguousarray(pixels)


def _orientation(image: "PIL.Image.Image") -> int:
    try:
        with _own_limit():
            return int(image.getexif().get(_ORIENTATION_TAG, 1))
    except Exception:  # A viewer shows a photo whose EXIF is damaged, as it is stored.
        return 1


def _netpbm_pixels(image: Any) -> Image | None:
    """Read a PGM or PPM of unusual depth. Pillow takes seconds for one, and drops low bits."""
    tiles = getattr(image, "tile", None)
    if not tiles or tiles[0][0] != "ppm" or image.mode not in ("L", "I", "RGB"):
        return None
    _, _, offset, (_, white) = tiles[0]
    shape = (image.height, image.width, 3)[: 3 if image.mode == "RGB" else 2]
    samples = np.empty(shape, ">u2" if white > 255 else "u1")
    image.fp.seek(offset)
    if image.fp.readinto(samples) < samples.nbytes:
        raise EOFError("image file is truncated")
    if white == 2**16 - 1:
        return to_bytes(samples)
    levels: Image = np.rint(np.arange(white + 1) * 255 / white).astype(np.uint8)
    return levels.take(samples, mode="clip")


def _pixels(image: "PIL.Image.Image", name: object) -> Image:
    """Grey or RGB bytes, with alpha as a last channel if there is any."""
    low_bytes = _low_bytes(image, name)
    _load(image)
    if low_bytes is None and not image.mode.startswith(("I", "F")):
        mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
        mode += "A" if image.has_transparency_data else ""
        return np.array(image if image.mode == mode else image.convert(mode))
    samples = np.array(image)
    if low_bytes is not None:
        samples = samples.astype(np.uint16) << 8 | low_bytes
    pixels = to_bytes(samples)
    # Pillow inverts such a TIFF only if it has 8 bits or fewer.
    if getattr(image, "tag_v2", {}).get(_PHOTOMETRIC_TAG) == _WHITE_IS_ZERO:
        return ~pixels
    if "transparency" in image.info:
        is_shown = (np.atleast_3d(samples) != image.info["transparency"]).any(axis=2)
        return np.dstack([pixels, to_bytes(is_shown)])
    return pixels


def _low_bytes(image: Any, name: object) -> Image | None:
    """The low byte of each sample, if the image is 16-bit colour and is not yet decoded.

    Pillow keeps only the high byte, which leaves 10-bit data with four levels. It gives the low
    byte if it decodes the file again in the opposite byte order.
    """
    if image.format not in ("PNG", "TIFF") or not getattr(image, "tile", None):
        return None
    tags = getattr(image, "tag_v2", {})
    is_planar = tags.get(_PLANAR_TAG) == 2 and tags.get(_BITS_TAG, ())[:3] == (16, 16, 16)
    if is_planar and image.tile[0].codec_name == "raw":
        # Pillow would take each plane for 8-bit.
        depth = ";16B" if image.tag_v2.prefix == b"MM" else ";16L"
        image.tile = [_with_layout(tile, _layout(tile)[0] + depth) for tile in image.tile]
    elif is_planar:
        # libtiff's planes come in one byte order only, so the high bytes must do.
        _load(image)
        if 0 < np.array(image)[..., :3].max() < 16:
            raise _UnsupportedError(
                f"{name} has compressed planes that use at most 12 of their 16 bits, and Pillow "
                "gives only their high bytes. Save it as PNG, or without compression."
            )
        return None
    if not re.fullmatch(r"(RGB[AX]?|LA|[RGBA]);16[BLN]", _layout(image.tile[0])):
        return None
    twin: Any = _open(image.fp, name)
    twin.seek(image.tell())
    twin.tile = [_with_layout(tile, _opposite(_layout(tile))) for tile in image.tile]
    _load(twin)
    is_grey = _layout(image.tile[0]) == "LA;16B"
    return np.array(twin)[..., [1, 1, 1, 3]] if is_grey else np.array(twin)


def _layout(tile: Any) -> str:
    """Pillow's name for how a part of a file stores its samples, such as "RGB;16B"."""
    return str(tile.args if isinstance(tile.args, str) else tile.args[0])


def _with_layout(tile: Any, layout: str) -> Any:
    return tile._replace(args=layout if isinstance(tile.args, str) else (layout, *tile.args[1:]))


def _opposite(layout: str) -> str:
    # Pillow has no little-endian LA, but a pixel's four bytes can be read as they are.
    if layout == "LA;16B":
        return "RGBA"
    is_big = layout[-1] == "B" or (layout[-1] == "N" and sys.byteorder == "big")
    return layout[:-1] + ("L" if is_big else "B")


def _opaque(pixels: Image) -> Image:
    """Lay an image with alpha on white, or on black if what it shows is nearly white."""
    if pixels.ndim == 2 or pixels.shape[2] == 3:
        return pixels
    colour = pixels[..., :3] if pixels.shape[2] == 4 else pixels[..., 0]
    alpha = pixels[..., -1].astype(np.uint16)
    # Screen captures often leave alpha at zero throughout, and mean nothing by it.
    if not alpha.any() or alpha.min() == 255:
        return colour
    is_light = (to_grey(colour) * alpha).sum() > _LIGHT_DRAWING * alpha.sum()
    alpha = alpha[..., None] if colour.ndim == 3 else alpha
    ground = 0 if is_light else 255
    return np.asarray((colour * alpha + ground * (255 - alpha) + 127) // 255, np.uint8)
