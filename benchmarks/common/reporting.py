"""Choose the sections of a docs page, and write tables and plots into it."""

import argparse
import io
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from PIL import Image

from halfhash._files import write_bytes

DOCS = Path(__file__).parents[2] / "docs"


def parse_sections(
    module: str,
    description: str | None,
    sections: Collection[str],
    need_data: Collection[str] | None = None,
) -> tuple[list[str], Path]:
    """The sections that the command line asks for, in their own order, and the data folder.

    Unless `need_data` names some of them, every section needs the folder.
    """
    parser = argparse.ArgumentParser(prog=f"python -m {module}", description=description)
    listed = ", ".join(sections)
    parser.add_argument("sections", nargs="*", help=f"measure only these: {listed}")
    parser.add_argument(
        "--data", type=Path, help="the folder of data sets: see docs/benchmarks/README.md"
    )
    options = parser.parse_args()
    if unknown := sorted(set(options.sections) - set(sections)):
        parser.error(f"There is no section {', '.join(unknown)}. Choose from: {listed}.")
    names = [name for name in sections if name in (options.sections or sections)]
    needed = need_data is None or any(name in need_data for name in names)
    if needed and not (options.data and options.data.is_dir()):
        parser.error(
            f"{f'{options.data} is not a folder' if options.data else 'No data folder was given'}. "
            "Name the folder of the data sets that docs/benchmarks/README.md lists, "
            "with --data FOLDER or, for make, DATA=FOLDER."
        )
    return names, options.data or Path()


def markdown_table(heading: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    titles, *body = ([str(cell) for cell in row] for row in (heading, *rows))
    lines = [f"| {' | '.join(cells)} |" for cells in (titles, *body)]
    return "\n".join([lines[0], "|---" * len(titles) + "|", *lines[1:]])


def fill_page(page: Path, blocks: Mapping[str, str]) -> None:
    """Put each block between the page's `<!-- NAME -->` and `<!-- /NAME -->`."""
    text = page.read_text(encoding="utf-8")
    for name, block in blocks.items():
        start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
        found = re.search(f"{re.escape(start)}.*?{re.escape(end)}", text, re.DOTALL)
        if not found:
            raise ValueError(f"{page} has no place for {name}. Add the lines {start} and {end}.")
        text = f"{text[: found.start()]}{start}\n\n{block}\n\n{end}{text[found.end() :]}"
    write_bytes(page, text.encode())
    print(f"Wrote {', '.join(blocks)} into {page.name}.", flush=True)


def save_small_png(figure: Any, path: Path) -> None:
    """Save with a palette, which makes a line plot's file far smaller."""
    full, small = io.BytesIO(), io.BytesIO()
    figure.savefig(full, format="png")
    image = Image.open(full).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE)
    image.save(small, "png", optimize=True)
    write_bytes(path, small.getvalue())
