"""Grey test images from integer arithmetic alone, so that they are the same everywhere."""

import numpy as np


def noise(height, width, seed=0):
    """Bytes from a hash of each pixel's place."""
    y, x = np.indices((height, width), np.uint32)
    value = (y << 13) + x + np.uint32(seed << 26)
    for _ in range(3):
        value = (value ^ value >> 15) * np.uint32(0x2C1B3C6D)
    return (value >> 24).astype(np.uint8)


def blocks(height, width, side, seed=0):
    """Noise whose grains are squares of this side."""
    y, x = np.indices((height, width)) // side
    return noise(height, width, seed)[y, x]


def clouds(height, width, seed=0):
    """Detail at every scale."""
    layers = [blocks(height, width, side, seed + side) for side in (2, 5, 11, 23)]
    return (np.sum(layers, axis=0) // 2 - 128).clip(0, 255).astype(np.uint8)


def extremes(height, width):
    """Black and white patterns, by name. They give the largest differences, and the most ties."""
    y, x = np.indices((height, width))
    dots = (x % 29 == 20) & (y % 31 == 20)
    patterns = {
        "dots": dots,
        "holes": ~dots,
        "steps": (2 * x > width) ^ (2 * y > height),
        "rings": ((x - width // 2) ** 2 + (y - height // 2) ** 2) // 300 % 2,
        "white": x >= 0,
    }
    for side in (1, 2, 3, 4, 5, 6, 9, 14):
        grains = blocks(height, width, side) > 127
        patterns[f"noise {side}"] = grains
        patterns[f"checkerboard {side}"] = (x // side + y // side) % 2
        patterns[f"spots {side}"] = (x // side % 2) & (y // side % 2)
        # Straight stripes have no keypoints, so these have flaws.
        for name, across in {"upright": x, "level": y, "slanted": (x + y) * 2 // 3}.items():
            flaws = (x % 23 < 3) & (y % 19 < 3)
            patterns[f"{name} stripes {side}"] = across // side % 2 ^ flaws
    return {name: 255 * pattern.astype(np.uint8) for name, pattern in patterns.items()}
