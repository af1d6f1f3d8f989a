"""`halfhash camera`"""

from pathlib import Path
from typing import Annotated

import typer

from halfhash import Gallery
from halfhash.cli._output.console import print_line, print_written

_PORT = 8417


def camera(
    gallery_file: Annotated[
        Path | None,
        typer.Argument(
            metavar="[GALLERY]", help="A .hhg file to start with, in place of the bundled pictures."
        ),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=0,
            max=65_535,
            help=f"The port on localhost, by default {_PORT}. 0 takes any free one.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="DIR", help="Write the page for hosting, and do not serve it."
        ),
    ] = None,
) -> None:
    """Serve a page that recognises pictures through a camera."""
    from halfhash.cli._camera.server import local_server
    from halfhash.cli._camera.site import site_files
    from halfhash.export import check_folder, write_folder

    if output is not None and port is not None:
        raise ValueError("--port serves the page, and --output only writes it. Leave one out.")
    gallery = Gallery() if gallery_file is None else Gallery.load(gallery_file)
    if output is not None:
        check_folder(output)
        write_folder(output, site_files(gallery))
        print_written(output, "the camera demo, as static files")
        print_line("A phone gives its camera only to a page on HTTPS, so put them on such a host.")
        return
    with local_server(site_files(gallery), _PORT if port is None else port) as server:
        print_line(f"Open http://localhost:{server.server_port}/ in a browser. Ctrl-C stops it.")
        server.serve_forever()
