from typing import Any

import numpy as np
from numpy.typing import NDArray

class Shortcut:
    def __init__(
        self, call: int, encoder: int, n_features: int, n_bytes: int, max_bytes: int
    ) -> None: ...
    def encode(self, array: NDArray[Any], /) -> NDArray[np.uint8] | None: ...
