"""The manual's links resolve, and it leaves no page or public name out."""

import re
from importlib import import_module

import pytest

from tests.support import ROOT

DOCS = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *DOCS]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def links(page):
    """The file and the anchor of each link into the repository."""
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in targets]


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_and_anchor_resolves(page):
    broken = [
        f"{path}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert not broken


def test_the_readme_links_every_page():
    assert not set(DOCS) - {path for path, _ in links(ROOT / "README.md")}


def test_the_python_page_lists_exactly_the_public_names():
    packages = {"data", "evaluation", "export", "trainer"}
    modules = ["halfhash", *(f"halfhash.{package}" for package in packages)]
    public = {name for module in modules for name in import_module(module).__all__} - packages
    table = prose(ROOT / "docs/reference/python.md").split("\n## ")[0]
    cells = re.findall(r"^\|[^|]*\|([^|]*)\|", table, re.MULTILINE)
    assert set(re.findall(r"`(\w+)`", " ".join(cells))) == public


def test_the_pages_that_the_source_names_exist():
    sources = [
        path
        for folder in ("benchmarks", "bindings", "encoder_c", "export", "src", "trainer")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".py", ".c", ".h", ".j2")
    ]
    text = " ".join(path.read_text("utf-8") for path in sources)
    named = set(re.findall(r"\bdocs/[\w/-]+\.md", text))
    assert named
    assert not {ROOT / name for name in named} - set(DOCS)
