"""What the scripts that train the bundled models share."""

from collections.abc import Iterable
from pathlib import Path

from photos import Photo

import halfhash

FOLDER = Path(__file__).resolve().parent.parent / "build/models"
_BUNDLED = Path(halfhash.__file__).parent / "models"


def save_prefixes(
    longest: halfhash.Model, family: str, lengths: Iterable[int], folder: Path
) -> None:
    """Save the model's first bits at each length, and print whether they are the bundled ones."""
    folder.mkdir(parents=True, exist_ok=True)
    for n_bits in lengths:
        model, name = longest.truncate(n_bits), f"{family}-{n_bits}.hhm"
        if not (_BUNDLED / name).exists():
            verdict = "not bundled"
        elif model.fingerprint == halfhash.load(_BUNDLED / name).fingerprint:
            verdict = "the bundled bits"
        else:
            verdict = "not the bundled bits"
        model.save(folder / name)
        print(f"{folder / name}: {model.fingerprint:#018x}, {verdict}")


def credits_table(photos: Iterable[Photo]) -> str:
    rows = "".join(f"| {p.package} | {p.name} | {p.author} | {p.licence} |\n" for p in photos)
    return f"| Package | Photo | Author | Licence |\n|---|---|---|---|\n{rows}"
