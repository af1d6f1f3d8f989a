"""Write pixels.hhm and pixels.npz from the oracles: `python -m tests.golden.record_pixels`."""

from pathlib import Path

import numpy as np

from tests.support import images, oracle, pixel_oracle
from tests.support.models import pixel_model

IMAGES = {"clouds": images.clouds(97, 131), "grains": 255 * (images.blocks(75, 61, 3) >> 7)}
N_KEYPOINTS = 70

if __name__ == "__main__":
    folder, model, arrays = Path(__file__).parent, pixel_model(256), {}
    for name, image in IMAGES.items():
        keypoints, rows = pixel_oracle.extract(image, N_KEYPOINTS)
        arrays[f"{name}.image"], arrays[f"{name}.rows"] = image, rows
        arrays[f"{name}.keypoints"] = keypoints.astype(np.float32)
        arrays[f"{name}.codes"] = oracle.encode(model._spec, rows)
    model.save(folder / "pixels.hhm")
    np.savez_compressed(folder / "pixels.npz", **arrays)
