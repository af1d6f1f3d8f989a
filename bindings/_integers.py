"""Check the integer arguments that go to the runtime."""

from numbers import Integral

INT32_MAX = 2**31 - 1


def check_integer(name: str, value: int, minimum: int, maximum: int | None = None) -> int:
    """Without a `maximum`, a value that is too large for the runtime is cut down to fit."""
    if type(value) is not int and (isinstance(value, bool) or not isinstance(value, Integral)):
        raise TypeError(f"{name} must be an integer, not {value!r}.")
    if maximum is not None and not minimum <= value <= maximum:
        raise ValueError(f"{name} is {value:,}. Give from {minimum:,} to {maximum:,}.")
    if value < minimum:
        raise ValueError(f"{name} is {value}, and must be at least {minimum}.")
    return min(int(value), INT32_MAX)
