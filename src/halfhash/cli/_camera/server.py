"""Serve files from memory, to this computer alone."""

from collections.abc import Mapping
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from mimetypes import MimeTypes
from urllib.parse import unquote

_ADDRESS = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    # With both, browsers give a finer clock.
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
}


def local_server(files: Mapping[str, bytes], port: int) -> ThreadingHTTPServer:
    """A server that is listening. The keys are relative paths, and port 0 takes any free one."""
    types = MimeTypes()  # Python's own table. Windows's may call JavaScript plain text.

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            path = unquote(self.path.partition("?")[0]).removeprefix("/") or "index.html"
            # Another site could point its own name at this address, and read the gallery.
            if self.headers.get("Host", "").partition(":")[0] not in ("localhost", _ADDRESS):
                self.send_error(HTTPStatus.FORBIDDEN, "Open this page as localhost")
            elif path not in files:
                self.send_error(HTTPStatus.NOT_FOUND)
            else:
                self.send_response(HTTPStatus.OK)
                kind = types.guess_type(path)[0] or "application/octet-stream"
                own = {"Content-Type": kind, "Content-Length": str(len(files[path]))}
                for name, value in (own | _HEADERS).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(files[path])

        def handle(self) -> None:
            with suppress(ConnectionError):  # The visitor left while a file was loading.
                super().handle()

        def log_message(self, *_: object, **__: object) -> None:
            pass

    try:
        return ThreadingHTTPServer((_ADDRESS, port), Handler)
    except OSError as error:
        raise ValueError(
            f"Cannot serve on port {port}: {error.strerror}. "
            "Choose another with --port, or any free one with --port 0."
        ) from error
