"""Work through many photos, and go on past those that cannot be read."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from halfhash._extras import MissingExtraError
from halfhash._photos import read_photo
from halfhash._pixels import Image
from halfhash._progress import task
from halfhash._threads import map_slices, thread_count
from halfhash.cli._output.console import plural

Result = TypeVar("Result")
Skipped = dict[Path, str]


def read_or_reason(file: Path) -> Image | str:
    try:
        return read_photo(file)
    except OSError as error:
        return f"{file}: {error.strerror}."
    except (ValueError, MissingExtraError) as error:
        return str(error)


def map_photos(
    work: Callable[[Path, Image], Result], files: Sequence[Path], title: str, jobs: int | None
) -> tuple[dict[Path, Result], Skipped]:
    """The result of each photo, and why each other file was skipped. No result is an error."""
    results: dict[Path, Result] = {}
    reasons: Skipped = {}
    with task(title, len(files)) as advance:

        def work_on_one(part: slice) -> None:
            file = files[part.start]
            if isinstance(image := read_or_reason(file), str):
                reasons[file] = image
            else:
                results[file] = work(file, image)
            advance(1)

        map_slices(work_on_one, len(files), 1, thread_count(jobs))
    skipped = {file: reasons[file] for file in files if file in reasons}
    if skipped and len(files) == 1:
        raise ValueError(skipped[files[0]])
    for reason in skipped.values():
        warnings.warn(f"Skipped: {reason}", stacklevel=2)
    if not results:
        cause = "every file was skipped" if files else "no files were found"
        raise ValueError(f"There is no usable photo: {cause}. Give JPEG or PNG photos.")
    return {file: results[file] for file in files if file in results}, skipped


def skipped_json(skipped: Skipped) -> list[dict[str, str]]:
    return [{"path": str(file), "reason": reason} for file, reason in skipped.items()]


def skipped_note(skipped: Skipped) -> str:
    """A sentence to follow another, without the full stop of either."""
    return f". Skipped {plural(len(skipped), 'file')}" if skipped else ""
