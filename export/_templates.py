"""Fill in the files of `templates/`, with arrays as C constants that read back exactly."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from numpy.typing import NDArray

# For each element type: its name in C, and how many values fit on a line.
_TYPES = {
    "int8": ("int8_t", 16),
    "uint8": ("uint8_t", 16),
    "int16": ("int16_t", 16),
    "uint16": ("uint16_t", 16),
    "int32": ("int32_t", 8),
    "float32": ("float", 5),
}


def c_type(values: NDArray[Any]) -> str:
    return _TYPES[values.dtype.name][0]


def c_lines(values: NDArray[Any]) -> list[str]:
    """The values in row-major order, as the lines of an initialiser."""
    step = _TYPES[values.dtype.name][1]
    flat = values.ravel()
    return [
        ", ".join(map(c_literal, flat[start : start + step].tolist()))
        for start in range(0, flat.size, step)
    ]


def c_literal(value: float) -> str:
    if isinstance(value, float):
        # Nine digits identify any float32. C++11 has no hexadecimal floats.
        return f"{value:.8e}f"
    # 2147483648 is not an int32, so it cannot be negated as one.
    return "-2147483647 - 1" if value == -(2**31) else str(value)


_ENVIRONMENT = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_ENVIRONMENT.filters.update(c_lines=c_lines, c_literal=c_literal, c_type=c_type)
_ENVIRONMENT.filters["hexadecimal"] = "{:#018x}".format


def render(template: str, **values: Any) -> bytes:
    return _ENVIRONMENT.get_template(template).render(values).encode("ascii")
