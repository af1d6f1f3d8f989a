"""Draw keypoints, matches and sightings on photos. This uses Pillow, so it needs no extra."""

import base64
import io
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash._files import StrPath, write_bytes
from halfhash._pixels import Image
from halfhash.bindings import Keypoints, Sighting

# Pillow draws lines without smoothing, so the picture is drawn this much larger and then reduced.
_ZOOM = 2
# The lengths below are in pixels of the finished picture.
_PANEL_SIDE = 800
_MARGIN = 10
_TITLE_HEIGHT = 28
_FONT_SIZE = 16
_MIN_WIDTH = 420
_DOT_RADIUS = 1.5
# A circle's radius over its keypoint's size. Circles of the full size would hide the photo.
_RADIUS_PER_SIZE = 1 / 8
# More lines than this hide the photos, and each other.
_MAX_LINES = 100
_OUTLINE_WIDTH = 3
_OUTLINE_COLOURS = "yellow", "cyan", "lime", "orange", "violet", "white"
_LABEL_PADDING = 4


@dataclass(frozen=True, eq=False)
class Panel:
    """A photo to draw on. `image` may be shrunk, and `size` is its width and height before that."""

    image: Image
    size: tuple[int, ...]
    title: str = ""


def draw_matches(path: StrPath, panels: Sequence[Panel], points: Sequence[NDArray[Any]]) -> None:
    """Draw two photos side by side. `points` has the (x, y) of the matches in each."""
    sheet = _Sheet(panels, n_columns=2)
    ends = np.stack([sheet.place(side, found) for side, found in enumerate(points)], axis=1)
    for point in ends.reshape(-1, 2).tolist():
        sheet.pen.circle(point, _DOT_RADIUS * _ZOOM, fill="yellow")
    # Drawn at random and not by distance, so that wrong matches appear in their true proportion.
    lines = np.random.default_rng(0).permutation(ends)[:_MAX_LINES]
    for line in lines:
        hue = 360 * line[0, 1] / sheet.image.height
        sheet.pen.line(line.ravel().tolist(), f"hsv({hue:.0f},100%,100%)", _ZOOM)
    title = f"{len(ends):,} match{'' if len(ends) == 1 else 'es'}"
    if len(lines) < len(ends):
        title += f", with lines for {len(lines)} taken at random"
    sheet.write_title(0, title)
    sheet.save(path)


def draw_keypoints(path: StrPath, panels: Sequence[Panel], found: Sequence[Keypoints]) -> None:
    """Draw each keypoint as a circle in proportion to its size, with a radius along its angle."""
    sheet = _Sheet(panels, n_columns=math.ceil(math.sqrt(len(panels))))
    for index, keypoints in enumerate(found):
        angles = np.radians(keypoints.angles)
        reach = np.c_[np.cos(angles), np.sin(angles)] * keypoints.sizes[:, None] * _RADIUS_PER_SIZE
        centres = sheet.place(index, keypoints.points).tolist()
        tips = sheet.place(index, keypoints.points + reach).tolist()
        for centre, tip in zip(centres, tips, strict=True):
            radius = max(math.dist(centre, tip), _DOT_RADIUS * _ZOOM)
            sheet.pen.circle(centre, radius, outline="yellow", width=_ZOOM)
            sheet.pen.line([*centre, *tip], "yellow", _ZOOM)
    sheet.save(path)


def draw_sightings(
    path: StrPath, panels: Sequence[Panel], found: Sequence[Sequence[Sighting]]
) -> None:
    """Outline and name each sighting. A dot marks the picture's top left corner."""
    sheet = _Sheet(panels, n_columns=math.ceil(math.sqrt(len(panels))))
    for index, sightings in enumerate(found):
        outlines = [sheet.place(index, sighting.corners) for sighting in sightings]
        colours = list(islice(cycle(_OUTLINE_COLOURS), len(sightings)))
        with sheet.clipped_to(index):
            for corners, colour in zip(outlines, colours, strict=True):
                loop = corners[[0, 1, 2, 3, 0, 1]].ravel().tolist()
                # The black edge keeps the outline clear on a photo of its own colour.
                for ink, width in (("black", _OUTLINE_WIDTH + 2), (colour, _OUTLINE_WIDTH)):
                    sheet.pen.line(loop, ink, width * _ZOOM, "curve")
                    sheet.pen.circle(loop[:2], (width + 2) * _ZOOM, fill=ink)
        for sighting, corners, colour in zip(sightings, outlines, colours, strict=True):
            sheet.write_label(index, corners.mean(axis=0), sighting.name, colour)
    sheet.save(path)


class _Sheet:
    """Photos in a grid, each scaled to the same longer side and under its title."""

    def __init__(self, panels: Sequence[Panel], n_columns: int) -> None:
        import PIL.Image
        import PIL.ImageDraw
        import PIL.ImageFont

        sizes = np.array([panel.size for panel in panels])
        shown = np.ceil(sizes * _PANEL_SIDE / sizes.max(axis=1, keepdims=True)).astype(int)
        cell = np.maximum(shown.max(axis=0), (_MIN_WIDTH, 0)) + np.array([_MARGIN, _TITLE_HEIGHT])
        rows, columns = np.divmod(np.arange(len(panels)), n_columns)
        self._corners = _ZOOM * (np.c_[columns, rows] * cell + (_MARGIN, _TITLE_HEIGHT))
        self._ends = self._corners + _ZOOM * shown
        self._title_width = _ZOOM * int(cell[0] - _MARGIN)
        self._scales = _ZOOM * shown / sizes
        width, height = _ZOOM * (cell * (n_columns, rows[-1] + 1) + _MARGIN)
        self.image = PIL.Image.new("RGB", (int(width), int(height)), "white")
        self.pen = PIL.ImageDraw.Draw(self.image)
        self._font = PIL.ImageFont.load_default(_FONT_SIZE * _ZOOM)
        for index, panel in enumerate(panels):
            photo = PIL.Image.fromarray(panel.image).resize((_ZOOM * shown[index]).tolist())
            self.image.paste(photo, self._corners[index].tolist())
            self.write_title(index, panel.title)

    def place(self, index: int, points: NDArray[Any]) -> NDArray[Any]:
        """Where points of a full-size photo lie on the sheet."""
        return np.asarray((points + 0.5) * self._scales[index] + self._corners[index])

    def write_title(self, index: int, title: str) -> None:
        left, top = self._corners[index].tolist()
        above = _ZOOM * (_TITLE_HEIGHT + _FONT_SIZE) // 2
        self.pen.text((left, top - above), self._fit(title, self._title_width), "black", self._font)

    def write_label(self, index: int, centre: NDArray[Any], text: str, colour: str) -> None:
        """Write on a patch of colour, as near to `centre` as stays within the photo."""
        start, end, padding = self._corners[index], self._ends[index], _LABEL_PADDING * _ZOOM
        text = self._fit(text, end[0] - start[0] - 2 * padding)
        half = np.array([self._font.getlength(text), _FONT_SIZE * _ZOOM]) / 2 + padding
        centre = np.maximum(np.minimum(centre, end - half), start + half)
        self.pen.rectangle([*(centre - half), *(centre + half)], colour, "black", _ZOOM)
        self.pen.text(centre.tolist(), text, "black", self._font, anchor="mm")

    @contextmanager
    def clipped_to(self, index: int) -> Iterator[None]:
        """Keep only what the block draws on this photo."""
        before = self.image.copy()
        yield
        box = *self._corners[index].tolist(), *self._ends[index].tolist()
        before.paste(self.image.crop(box), box)
        self.image.paste(before)

    def _fit(self, text: str, width: float) -> str:
        """One line that fits. Pillow's own font has only ASCII, so other characters are escaped."""
        parts = [c if " " <= c <= "~" else ascii(c)[1:-1] for c in text]
        if self._font.getlength(whole := "".join(parts)) <= width:
            return whole
        ends = np.cumsum([self._font.getlength(part) for part in parts])
        return "".join(parts[: np.searchsorted(ends, width - self._font.getlength("..."))]) + "..."

    def save(self, path: StrPath) -> None:
        picture, file = self.image.reduce(_ZOOM), io.BytesIO()
        suffix = Path(path).suffix.lower()
        if suffix in (".png", ".svg"):
            picture.save(file, "PNG", compress_level=3)
        else:
            picture.save(file, "PDF" if suffix == ".pdf" else "JPEG", quality=90, subsampling=0)
        content = file.getvalue()
        write_bytes(path, _as_svg(content, *picture.size) if suffix == ".svg" else content)


def _as_svg(png: bytes, width: int, height: int) -> bytes:
    size = f'width="{width}" height="{height}"'
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'{size} viewBox="0 0 {width} {height}">\n'
        f'<image {size} xlink:href="data:image/png;base64,{base64.b64encode(png).decode()}"/>\n'
        "</svg>\n"
    ).encode()
