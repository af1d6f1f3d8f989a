"""What the commands say of a gallery."""

from typing import Any

from halfhash import Gallery, Sighting
from halfhash.cli._output.console import as_hex, one_line


def gallery_json(gallery: Gallery) -> dict[str, Any]:
    return {
        "n_pictures": len(gallery),
        "n_keypoints": gallery.n_keypoints,
        "fingerprint": as_hex(gallery.model.fingerprint),
    }


def sighting_json(sighting: Sighting) -> dict[str, Any]:
    return {
        "name": sighting.name,
        "inliers": sighting.inliers,
        "corners": sighting.corners.tolist(),
        "homography": sighting.homography.tolist(),
    }


def sighting_line(sighting: Sighting) -> str:
    corners = " ".join(f"({round(x)}, {round(y)})" for x, y in sighting.corners.tolist())
    return f"{one_line(sighting.name)}: {sighting.inliers:,} inliers, corners {corners}"
