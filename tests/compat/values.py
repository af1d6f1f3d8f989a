"""The public values of an object as JSON, and a comparison that allows new fields."""

import dataclasses
import hashlib
from pathlib import PurePath

import numpy as np

import halfhash

# Arithmetic rather than a random generator, whose stream may change with NumPy's version.
ROWS = (np.arange(60 * 16).reshape(60, 16) ** 3 % 251).astype(np.uint8)
LABELS = np.arange(60) % 3


def public_values(value):
    """Everything that a user can read from `value`."""
    if isinstance(value, halfhash.Model):
        return {
            "fingerprint": value.fingerprint,
            "shape": [value.n_features, value.n_bits, value.n_bytes],
            "sha256": hashlib.sha256(value.to_bytes()).hexdigest(),
            "codes": value.encode(ROWS[:8]).tobytes().hex(),
        }
    if hasattr(value, "get_params"):
        return _estimator_values(value)
    if type(value).__name__ == "Sequences":  # It has no public attributes, only this use.
        return public_values(halfhash.evaluation.matching(halfhash.load("sift-64"), value))
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.name[0] != "_"]
        return {name: public_values(getattr(value, name)) for name in names}
    if isinstance(value, dict):
        return {str(key): public_values(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [public_values(item) for item in value]
    if isinstance(value, np.ndarray | np.generic):
        return public_values(value.tolist())
    if isinstance(value, float):  # The last digits of a mean depend on the order of its sum.
        return round(value, 9)
    return value.as_posix() if isinstance(value, PurePath) else value


def _estimator_values(estimator):
    learned = {k: v for k, v in vars(estimator).items() if k[0] != "_" and k.endswith("_")}
    if learned:
        learned["transform"] = ["".join(map(str, row)) for row in estimator.transform(ROWS[:8])]
    return public_values({"class": type(estimator).__name__} | estimator.get_params() | learned)


def without_new_keys(found, recorded):
    """`found`, less the keys at any depth that `recorded` does not have."""
    if isinstance(found, dict) and isinstance(recorded, dict):
        return {k: without_new_keys(v, recorded[k]) for k, v in found.items() if k in recorded}
    if isinstance(found, list) and isinstance(recorded, list) and len(found) == len(recorded):
        return [without_new_keys(*pair) for pair in zip(found, recorded, strict=True)]
    return found
