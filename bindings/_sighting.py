"""The public `Sighting` class."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from halfhash.bindings._geometry import find_pose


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

    def pose(
        self, camera_matrix: ArrayLike, width: float
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Where the picture is: the camera has its point p at `rotation @ p + translation`.

        The picture's origin is its centre. Its axes, like those of OpenCV's camera, run to the
        right, down, and away from the viewer, so a picture seen squarely has no rotation.

        Parameters
        ----------
        camera_matrix : array of shape (3, 3)
            `[[fx, 0, cx], [0, fy, cy], [0, 0, 1]]`, in the frame's pixels.
        width : float
            The picture's real width, in any unit.

        Returns
        -------
        rotation : float64 array of shape (3, 3)
        translation : float64 array of shape (3,)
            The picture's centre, in the unit of `width`.

        Examples
        --------
        >>> rotation, translation = sighting.pose(camera_matrix, width=0.42)
        >>> metres_away = np.linalg.norm(translation)
        """
        return find_pose(self.homography, self.size, camera_matrix, width)

    def __repr__(self) -> str:
        return f"<halfhash.Sighting: {self.name!r} with {self.inliers} inliers>"


Sighting.__module__ = "halfhash"
