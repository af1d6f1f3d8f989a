"""Write pictures.hhg and frame.png: `python -m tests.golden.record_gallery`."""

from pathlib import Path

import PIL.Image

from halfhash import Gallery
from tests.support.galleries import clutter, picture, shown

FOLDER = Path(__file__).parent
# Each picture's width and height. They have enough keypoints for cells.
SIZES = {"wide": (320, 200), "海報 2": (240, 300), **{f"other {n}": (320, 240) for n in range(8)}}
# Where the frame shows two of them.
CORNERS = {
    "wide": [[14, 50], [214, 22], [226, 168], [28, 176]],
    "海報 2": [[384, 222], [238, 212], [246, 40], [388, 24]],
}

if __name__ == "__main__":
    gallery, frame = Gallery(), clutter((400, 240))
    for seed, (name, size) in enumerate(SIZES.items()):
        gallery.add(name, picture(seed, *size))
        if name in CORNERS:
            frame = shown(picture(seed, *size), CORNERS[name], frame)
    gallery.save(FOLDER / "pictures.hhg")
    PIL.Image.fromarray(frame).save(FOLDER / "frame.png", optimize=True)
