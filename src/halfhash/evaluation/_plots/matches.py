"""Two photos side by side, with a line for each match."""

import numpy as np
from numpy.typing import NDArray

from halfhash._extras import require
from halfhash._files import StrPath
from halfhash._photos import Image
from halfhash.evaluation._plots.figures import new_figure, save_figure

# More lines than this hide the photos, and each other.
_MAX_LINES = 100
_GAP = 0.03


def draw_matches(path: StrPath, images: list[Image], points: list[NDArray[np.float64]]) -> None:
    """`points` has the matched (x, y) of each image, as fractions of its width and height."""
    widths = [image.shape[1] / image.shape[0] for image in images]
    total = sum(widths) + _GAP
    height = float(np.clip(12 / total, 1, 7))
    figure = new_figure(float(np.clip(height * total, 5, 12)), height + 0.4)
    panel = figure.subplots()
    ends = []
    for image, relative, left, width in zip(
        images, points, (0, widths[0] + _GAP), widths, strict=True
    ):
        panel.imshow(image, cmap="gray", vmin=0, vmax=255, extent=(left, left + width, 1, 0))
        ends.append(relative * (width, 1) + (left, 0))
        panel.scatter(*ends[-1].T, s=5, color="yellow", linewidths=0)
    n_matches = len(ends[0])
    # Drawn at random and not by distance, so that wrong matches appear in their true proportion.
    drawn = np.random.default_rng(0).permutation(n_matches)[:_MAX_LINES]
    lines = np.stack(ends, axis=1)[drawn]
    collection = require("matplotlib.collections").LineCollection
    colours = require("matplotlib").colormaps["hsv"](lines[:, 0, 1])
    panel.add_collection(collection(lines, colors=colours, linewidths=0.8))
    title = f"{n_matches:,} match{'' if n_matches == 1 else 'es'}"
    if len(drawn) < n_matches:
        title += f", with lines for {len(drawn)} taken at random"
    panel.set(title=title, xlim=(0, total), ylim=(1, 0))
    panel.set_axis_off()
    save_figure(figure, path)
