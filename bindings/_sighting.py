"""The public `Sighting` class."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Sighting:
    """A picture of a gallery, found in a frame.

    Attributes
    ----------
    name : str
    inliers : int
        The number of keypoints that agree with the homography.
    corners : float64 array of shape (4, 2)
        x and y of the picture's outer corners in the frame, clockwise from its top left.
    homography : float64 array of shape (3, 3)
        From the picture's pixels to the frame's, with pixel centres at whole numbers.
    size : tuple of int
        The picture's width and height in pixels, as it was added.
    """

    name: str
    inliers: int
    corners: NDArray[np.float64]
    homography: NDArray[np.float64]
    size: tuple[int, int]

    def __repr__(self) -> str:
        return f"<halfhash.Sighting: {self.name!r} with {self.inliers} inliers>"


Sighting.__module__ = "halfhash"
