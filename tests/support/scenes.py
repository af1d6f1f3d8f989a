"""Seeded images with known geometry."""

import cv2
import numpy as np


def texture(height=160, width=200):
    noise = np.random.default_rng(0).integers(0, 256, (height // 5, width // 5), np.uint8)
    return cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)


def write_sequence(folder, image="img{}.png", homography="H1to{}p"):
    """Three views of a texture, each turned further."""
    folder.mkdir(parents=True)
    for number in (1, 2, 3):
        turn = cv2.getRotationMatrix2D((100, 80), 20 * (number - 1), 1)
        view = cv2.warpAffine(texture(), turn, (200, 160))
        cv2.imwrite(str(folder / image.format(number)), cv2.cvtColor(view, cv2.COLOR_GRAY2BGR))
        if number > 1:
            np.savetxt(folder / homography.format(number), [*turn, (0, 0, 1)])
    return folder
