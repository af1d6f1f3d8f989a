"""The parts of the estimators' docstrings that many of them share."""

import inspect
import re

_SHARED_PARAMETERS = """\
n_bits : int
    Number of bits in the code.
n_anchors : int
    Maximum number of rows kept as anchors. The model takes
    `4 * n_anchors * (features + n_bits)` bytes.
n_candidates : int or None
    Number of random tests to choose from. None uses every test for up to 1,024 features,
    and 32,768 tests above that.
n_clusters : int or None
    Number of k-means clusters to use as classes when `y` is None. The default is 100, or the
    square root of the row count if that is less.
weights : "auto", "int8" or "float32"
    How the weights are stored. "auto" is int8 if the training values are all bytes.
n_jobs : int or None
    Number of threads. None uses every core. The model does not depend on it.
"""
_PARAMETERS, _ATTRIBUTES = "Parameters\n----------\n", "Attributes\n----------\n"


def complete_docstring(cls: type) -> None:
    """Add `model_`, and each shared parameter that the class takes and does not describe."""
    summary, found, rest = inspect.cleandoc(cls.__doc__ or "").partition(_PARAMETERS)
    if not found:
        return  # The class is abstract, or `python -OO` has dropped its docstring.
    own, _, rest = rest.partition("\n\n")
    entries = _entries(_SHARED_PARAMETERS) | _entries(f"{own}\n")
    parameters = "".join(entries.get(name, "") for name in inspect.signature(cls).parameters)
    rest = rest.removeprefix(_ATTRIBUTES) if rest.startswith(_ATTRIBUTES) else f"\n{rest}"
    cls.__doc__ = f"{summary}{_PARAMETERS}{parameters}\n{_ATTRIBUTES}model_ : Model\n{rest}"


def _entries(section: str) -> dict[str, str]:
    """Each parameter's heading and its indented description, by name."""
    return {entry[1]: entry[0] for entry in re.finditer(r"(\w+) : .*\n(?: +.*\n)*", section)}
