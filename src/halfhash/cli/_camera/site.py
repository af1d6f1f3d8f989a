"""Every file of the demo: the page, the npm package that holds the gallery, and the samples."""

from pathlib import Path

from halfhash.bindings import Gallery
from halfhash.cli._camera.samples import sample_files
from halfhash.export import contents_of, npm_files

_PAGE = Path(__file__).parent / "page"


def site_files(gallery: Gallery) -> dict[str, bytes]:
    """By relative path. The page fills a gallery that is empty with the samples."""
    page = [file for file in sorted(_PAGE.rglob("*")) if file.is_file()]
    package = npm_files(contents_of(gallery), "halfhash")
    return {
        **{file.relative_to(_PAGE).as_posix(): file.read_bytes() for file in page},
        **{f"halfhash/{name}": content for name, content in package.items()},
        **{f"samples/{name}": content for name, content in sample_files().items()},
    }
