"""The layouts and types in which a user may pass rows of 128 features."""

import numpy as np
import pandas as pd


def unaligned(rows):
    return np.frombuffer(b"\0" + rows.tobytes(), rows.dtype, offset=1).reshape(rows.shape)


FORMS = {
    "spaced rows": lambda x: np.hstack([x, x])[:, :128],
    "every other row": lambda x: np.repeat(x, 2, axis=0)[::2],
    "every other column": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "reversed": lambda x: x[::-1].copy()[::-1],
    "Fortran order": np.asfortranarray,
    "read-only and unaligned": lambda x: unaligned(x.astype(np.float32)),
    "list": np.ndarray.tolist,
    "DataFrame": pd.DataFrame,
    "nullable DataFrame": lambda x: pd.DataFrame(x).astype("Int64"),
    **{
        name: lambda x, name=name: x.astype(name)
        for name in (">f4", ">i2", "float16", "float32", "float64", "int64", "uint16", "object")
    },
}
