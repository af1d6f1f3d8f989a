"""Time the npm package in Chromium, beside opencv.js and native code, and print a table."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import Queue
from threading import Thread
from time import perf_counter
from typing import Any

import numpy as np

import halfhash
from benchmarks.common.reporting import markdown_table
from benchmarks.gallery.photos import Photo, read, usual_gallery
from halfhash.bindings import available_kernels
from halfhash.evaluation import cpu_name

N_ROUNDS, N_PHOTOS, N_KEYPOINTS = 15, 30, 1000
PEERS = {"opencv4": "4.12.0-release.1", "opencv5": "5.0.0-release.1"}  # of @techstark/opencv-js
INSTALLED = Path(__file__).parents[1] / "build" / "opencv_js"
CHROMIUM = (
    "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync "
    "--disable-background-networking --disable-component-update"
)
Round = dict[str, list[float]]  # for each call, its milliseconds on each photo


class Handler(SimpleHTTPRequestHandler):
    """Serves the page, which waits after each round while the native calls take their turn."""

    def __init__(self, *args: Any, on_report: Callable[[Any], None], **options: Any) -> None:
        self.on_report = on_report
        super().__init__(*args, **options)

    def end_headers(self) -> None:
        # Only an isolated page has a fine clock.
        self.send_header("Cross-Origin-Opener-Policy", "same-origin")
        self.send_header("Cross-Origin-Embedder-Policy", "require-corp")
        super().end_headers()

    def do_POST(self) -> None:
        self.on_report(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_: Any) -> None:
        pass


def write_site(folder: Path, gallery: halfhash.Gallery, photos: Sequence[Photo]) -> None:
    peers = (f"{name}@npm:@techstark/opencv-js@{version}" for name, version in PEERS.items())
    subprocess.run(["npm", "install", "--silent", "--prefix", INSTALLED, *peers], check=True)
    for name in PEERS:
        shutil.copy(INSTALLED / "node_modules" / name / "dist/opencv.js", folder / f"{name}.js")
    halfhash.export.write(gallery, folder / "pictures", to="npm")
    shutil.copy(Path(__file__).with_suffix(".html"), folder / "index.html")
    (folder / "pixels").write_bytes(b"".join(photo.pixels.tobytes() for photo in photos))
    plan = {"shapes": [photo.pixels.shape for photo in photos], "peers": list(PEERS)}
    (folder / "plan").write_text(json.dumps(plan | {"rounds": N_ROUNDS, "count": N_KEYPOINTS}))


def native_round(gallery: halfhash.Gallery, photos: Sequence[Photo]) -> Round:
    extract = partial(halfhash.extract, model=gallery.model, n_keypoints=N_KEYPOINTS)
    times = {}
    for name, call in {"native extract": extract, "native find": gallery.find}.items():
        ends = [perf_counter()]
        for photo in photos:
            call(photo.pixels)
            ends.append(perf_counter())
        times[name] = (1000 * np.diff(ends)).tolist()
    return times


def measure(folder: Path, gallery: halfhash.Gallery, photos: Sequence[Photo]) -> list[Round]:
    reports: Queue[Any] = Queue()
    handler = partial(
        Handler,
        directory=folder,
        on_report=lambda report: reports.put((report, native_round(gallery, photos))),
    )
    expected = [[[one.name, one.inliers] for one in gallery.find(p.pixels)] for p in photos]
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        command = [*CHROMIUM.split(), f"--user-data-dir={folder / 'profile'}"]
        command += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        url = f"http://127.0.0.1:{server.server_port}/"
        with subprocess.Popen([*command, url], stderr=subprocess.DEVNULL) as browser:
            try:
                rounds = []
                for _ in range(N_ROUNDS):
                    report, native = reports.get(timeout=90)
                    if report.get("sightings") != expected:
                        raise RuntimeError(report.get("error", "The page saw other pictures."))
                    rounds.append(report["times"] | native)
                return rounds
            finally:
                browser.terminate()
                server.shutdown()


def table(rounds: Sequence[Round]) -> str:
    ms = {key: np.median(np.min([each[key] for each in rounds], axis=0)) for key in rounds[0]}
    orb = min(ms[name] for name in PEERS)
    titles = {name: f"ORB in opencv.js {version.split('-')[0]}" for name, version in PEERS.items()}
    lines = [
        [title, f"{ms[name]:.2f}", f"{orb / ms[name]:.1f}", ""] for name, title in titles.items()
    ]
    for call in "extract", "find":
        ratios = f"{orb / ms[call]:.1f}", f"{ms[call] / ms[f'native {call}']:.1f}"
        lines.append([f"`{call}`", f"{ms[call]:.2f}", *ratios])
    return markdown_table(["", "ms", "Speed-up over ORB", "Time / native"], lines)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.web", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="see docs/benchmarks/README.md")
    data = parser.parse_args().data
    warnings.filterwarnings("ignore", ".*(too little texture|looks like a duplicate)")
    gallery, every = usual_gallery(data), read(data, "photos")
    photos = every[:: len(every) // N_PHOTOS][:N_PHOTOS]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        write_site(Path(folder), gallery, photos)
        print(table(measure(Path(folder), gallery, photos)))
    browser = subprocess.check_output(["chromium", "--version"], text=True).split()[1]
    kernel = os.environ.get("HALFHASH_KERNEL") or available_kernels()[-1]
    print(f"\nMeasured on {cpu_name()} in Chromium {browser}. Native code used `{kernel}`.")


if __name__ == "__main__":
    main()
