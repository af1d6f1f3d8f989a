"""Draw the README's picture: a gallery, and what `halfhash find --plot` sees in a frame."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont
import PIL.ImageOps

from halfhash.cli._camera.samples import PICTURE_TO_FRAME, sample_files

PICTURE = Path(__file__).resolve().parent.parent / "docs/images/recognition.jpg"
PICTURES = [f"{name}.jpg" for name in PICTURE_TO_FRAME]
# The margins and the font are those of the plot.
MARGIN, TITLE_HEIGHT, FONT_SIZE = 10, 28, 16
COLUMN_WIDTH = 195


def plot_sightings(folder: Path) -> PIL.Image.Image:
    for name, content in sample_files().items():
        (folder / name).write_bytes(content)
    for command in (
        ["gallery", *PICTURES, "-o", "pictures.hhg"],
        ["find", "pictures.hhg", "frame.jpg", "--plot", "found.png"],
    ):
        subprocess.run([sys.executable, "-m", "halfhash", *command], cwd=folder, check=True)
    return PIL.Image.open(folder / "found.png").convert("RGB")


def beside_gallery(plot: PIL.Image.Image, folder: Path) -> PIL.Image.Image:
    left = COLUMN_WIDTH + 2 * MARGIN
    sheet = PIL.ImageOps.expand(plot, (left, 0, 0, 0), "white")
    at = MARGIN, (TITLE_HEIGHT - FONT_SIZE) // 2
    PIL.ImageDraw.Draw(sheet).text(
        at, "The gallery", "black", PIL.ImageFont.load_default(FONT_SIZE)
    )
    thumbnails = [
        PIL.ImageOps.contain(PIL.Image.open(folder / name), (COLUMN_WIDTH, plot.height))
        for name in PICTURES
    ]
    spare = plot.height - TITLE_HEIGHT - MARGIN - sum(image.height for image in thumbnails)
    top = TITLE_HEIGHT
    for image in thumbnails:
        sheet.paste(image, (MARGIN, top))
        top += image.height + spare // (len(thumbnails) - 1)
    return sheet


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        picture = beside_gallery(plot_sightings(Path(name)), Path(name))
    PIL.ImageOps.contain(picture, (780, 780)).save(PICTURE, optimize=True)
