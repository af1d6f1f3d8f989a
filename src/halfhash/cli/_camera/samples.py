"""The pictures that the page offers, and a frame that shows them. Only one is a photo."""

import io
from random import Random

import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFilter
import PIL.ImageOps
from numpy.typing import NDArray

from halfhash.cli._demo_photos import warp
from halfhash.data import SAMPLE_PHOTO
from halfhash.export import textured_frame

FRAME_SIZE = 960, 720
# With pixel corners at whole numbers, as Pillow has them.
PICTURE_TO_FRAME: dict[str, NDArray[np.float64]] = {
    "mountains": np.array([[0.68, 0.03, 56], [0.02, 0.60, 74], [0.00020, 0.00002, 1]]),
    "terrazzo": np.array([[0.30, -0.05, 620], [0.03, 0.40, 110], [-0.00011, 0.00001, 1]]),
    "town": np.array([[0.35, -0.03, 270], [-0.045, 0.25, 428], [0, -0.00013, 1]]),
}

_SIZE = 1000, 750
_PAPER, _INK = "#f4ecdc", "#1d2433"
_PAINTS = "#d9482b", "#f0a92e", "#1f7a70", "#2b559c", "#e79c8c", "#8fbfae"


def sample_files() -> dict[str, bytes]:
    """JPEG files of the pictures and of the frame, by file name."""
    with PIL.Image.open(SAMPLE_PHOTO) as photo:
        drawn = {"terrazzo": _terrazzo(), "town": _town()}
        drawn["frame"] = _frame({"mountains": photo, **drawn})
    files = {f"{name}.jpg": _as_jpeg(image) for name, image in drawn.items()}
    return {"mountains.jpg": SAMPLE_PHOTO.read_bytes(), **files}


def _terrazzo() -> PIL.Image.Image:
    """Chips of stone, the largest first, each where there is still room for it."""
    random, (image, draw) = Random(1), _sheet(_SIZE[::-1], _PAPER)
    chips = np.zeros((0, 3))
    for radius in np.geomspace(130, 14, 2500):
        x, y = random.random() * image.width, random.random() * image.height
        if (np.hypot(chips[:, 0] - x, chips[:, 1] - y) > 0.85 * (chips[:, 2] + radius)).all():
            chips = np.vstack([chips, [x, y, radius]])
            n_sides, turn = random.randint(3, 6), random.random()
            turns = [turn + (side + 0.6 * random.random()) / n_sides for side in range(n_sides)]
            corners = complex(x, y) + radius * np.exp(2j * np.pi * np.array(turns))
            draw.polygon([(z.real, z.imag) for z in corners], random.choice([*_PAINTS, _INK]))
    return image.reduce(2)


def _town() -> PIL.Image.Image:
    """Streets of houses on a hill, from the back to the front."""
    random, (image, draw) = Random(2), _sheet(_SIZE, "#bcdbe6")
    for street in range(300, image.height + 200, 215):
        left = -random.randint(0, 100)
        while left < image.width:
            width, top = random.randint(120, 250), street - random.randint(20, 190)
            _draw_house(draw, random, left, top, width)
            left += width + random.randint(-10, 40)
    return image.reduce(2)


def _draw_house(
    draw: PIL.ImageDraw.ImageDraw, random: Random, left: int, top: int, width: int
) -> None:
    right, inset = left + width, random.choice([width // 2, width // 2, width // 5])
    ridge = top - random.randint(40, 100)
    draw.rectangle((left, top, right, top + 600), random.choice([*_PAINTS, _PAPER]), _INK, 4)
    roof = [(left - 12, top), (left + inset, ridge), (right - inset, ridge), (right + 12, top)]
    draw.polygon(roof, random.choice([_INK, "#8c2f1e", "#5a4638"]))
    for y in range(top + 24, top + 500, random.randint(75, 100)):
        for x in range(left + 22, right - 50, random.randint(50, 75)):
            window = x, y, x + random.randint(22, 36), y + random.randint(30, 56)
            if random.random() < 0.75:
                glass = random.choice([_INK, _INK, "#fff6d6"])
                draw.rounded_rectangle(window, random.choice([0, 0, 10]), glass)


def _sheet(size: tuple[int, int], color: str) -> tuple[PIL.Image.Image, PIL.ImageDraw.ImageDraw]:
    """Twice the size, since Pillow draws with jagged edges."""
    image = PIL.Image.new("RGB", (2 * size[0], 2 * size[1]), color)
    return image, PIL.ImageDraw.Draw(image)


def _frame(pictures: dict[str, PIL.Image.Image]) -> PIL.Image.Image:
    """The pictures as prints on a table: tilted, overlapping and a little blurred."""
    table = PIL.Image.fromarray(textured_frame()).resize(FRAME_SIZE)
    scene = PIL.ImageOps.colorize(table, "#3b3733", "#7d756b")
    for name, to_frame in PICTURE_TO_FRAME.items():
        # Shrunk first, since a warp does not average the pixels that it skips.
        to_half = np.diag([0.5, 0.5, 1]) @ np.linalg.inv(to_frame)
        placed = warp(pictures[name].reduce(2).convert("RGBA"), to_half, FRAME_SIZE)
        shadow = placed.getchannel("A").filter(PIL.ImageFilter.GaussianBlur(10))
        scene.paste("#15120f", (3, 7), shadow)
        scene.paste(placed, mask=placed)
    return scene.filter(PIL.ImageFilter.GaussianBlur(0.6))


def _as_jpeg(image: PIL.Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=85)
    return file.getvalue()
