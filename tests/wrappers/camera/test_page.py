"""The camera demo in Chromium, with a film as its camera. visit.mjs takes the steps, once."""

import io
import json
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import PIL.Image
import pytest

import halfhash
from halfhash.cli import main
from halfhash.cli._camera.samples import PICTURE_TO_FRAME, sample_files
from halfhash.cli._camera.server import local_server
from tests.support.web import run_with_chromium

MARKUP = "<img src=x onerror=alert(1)> & 猫" + "m" * 60
BUNDLED = ["mountains", "terrazzo", "town"]
SHOWN_AT = {"town": (40, 60), "mountains": (200, 140)}


def blocks(seed, size=(480, 360)):
    """A picture with corners everywhere."""
    cells = np.random.default_rng(seed).integers(0, 256, (27, 36), np.uint8)
    return PIL.Image.fromarray(cells).resize(size, PIL.Image.Resampling.NEAREST)


def rectangle(width, height):
    return np.array([[0, 0], [width, 0], [width, height], [0, height]], float)


def write_film(path, samples):
    with path.open("wb") as film:
        for name, corner in SHOWN_AT.items():
            frame, jpeg = PIL.Image.new("RGB", (640, 480), "grey"), io.BytesIO()
            frame.paste(samples[name].resize((400, 300)), corner)
            frame.save(jpeg, "JPEG", quality=90)
            film.write(jpeg.getvalue() * 30)


def write_pictures(folder, samples):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    blocks(1).transpose(PIL.Image.Transpose.ROTATE_90).save(folder / "turned.jpg", exif=exif)
    blocks(2, (9000, 2400)).save(folder / f"{MARKUP}.jpg")
    for name, ink, seed in [("dark ink", 0, 3), ("light ink", 255, 4)]:
        drawing = PIL.Image.merge("LA", [PIL.Image.new("L", (480, 360), ink), blocks(seed)])
        drawing.save(folder / f"{name}.png")
    PIL.Image.new("RGB", (300, 200), "teal").save(folder / "plain.png")
    samples["town"].save(folder / "town.jpg")
    (folder / "notes.jpg").write_text("Not a picture.")
    added = ["turned.jpg", "notes.jpg", f"{MARKUP}.jpg", "dark ink.png", "light ink.png"]
    (folder / "added.json").write_text(json.dumps([*added, "plain.png", "town.jpg"]))


def write_galleries(folder):
    gallery = halfhash.Gallery()
    gallery.add("turned", blocks(1))
    for seed in range(10, 79):
        gallery.add(f"picture {seed}", blocks(seed, (240, 180)))
    gallery.save(folder / "many.hhg")
    damaged = bytearray(gallery.to_bytes())
    damaged[len(damaged) // 2] ^= 1
    (folder / "damaged.hhg").write_bytes(damaged)


@contextmanager
def serving(server):
    with server, ThreadPoolExecutor(1) as pool:
        pool.submit(server.serve_forever, 0.01)
        try:
            yield server.server_port
        finally:
            server.shutdown()


@contextmanager
def camera_command():
    command = sys.executable, "-m", "halfhash", "camera", "--port", "0"
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.send_signal(signal.SIGTERM)


def camera(*words):
    with pytest.raises(SystemExit) as end:
        main(["camera", *map(str, words)])
    return end.value.code


@pytest.fixture(scope="module")
def samples():
    return {name[:-4]: PIL.Image.open(io.BytesIO(file)) for name, file in sample_files().items()}


def visit(folder, samples):
    write_film(folder / "film.mjpeg", samples)
    write_pictures(folder, samples)
    write_galleries(folder)
    assert camera(folder / "many.hhg", "-o", folder / "site") == 0
    # A plain host, which sends no policy of its own and has the page in a subfolder.
    host = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    )
    with camera_command() as served, serving(host) as port:
        urls = served, f"http://localhost:{port}/site/"
        printed = run_with_chromium(Path(__file__).with_name("visit.mjs"), *urls, cwd=folder)
    return SimpleNamespace(**json.loads(printed), urls=urls)


def check_recognition(seen, samples):
    assert sorted(seen.sample["outlines"]) == seen.sample["pictures"] == BUNDLED
    for name, to_frame in PICTURE_TO_FRAME.items():
        truth = np.c_[rectangle(*samples[name].size), np.ones(4)] @ to_frame.T
        assert np.abs(seen.sample["outlines"][name] - truth[:, :2] / truth[:, 2:]).max() < 5
    assert seen.sample["keypoints"] == 0

    for name, corner in SHOWN_AT.items():
        live = getattr(seen, name)
        assert (live["source"], live["notices"]) == ("Camera", [])
        assert np.abs(live["outlines"][name] - (rectangle(400, 300) + corner)).max() < 5
        assert live["keypoints"] > 100
        *stages, total = live["stages"]
        assert stages[0] > 0
        assert sum(stages) == pytest.approx(total, abs=0.3)
    assert not seen.hasStream
    assert seen.previewWidth == samples["town"].width


def check_benchmark(seen):
    assert seen.whileBusy == "Running…"
    times = dict(re.findall(r"^(\w+): ([\d.]+) [mn]s", seen.report, re.MULTILINE))
    assert list(times) == ["Coding", "Extraction", "Matching", "Recognition"]
    assert all(float(time) > 0 for time in times.values())
    assert f"{halfhash.load('pixels-128').fingerprint:#018x}" in seen.report


def check_without_a_camera(seen):
    assert seen.refused["notices"][0].startswith("Permission to use the camera was refused.")
    assert sorted(seen.refused["outlines"]) == BUNDLED
    assert seen.hosted["notices"][0].startswith("No camera was found.")
    assert np.abs(seen.photo["outlines"]["turned"] - rectangle(480, 360)).max() < 3


def check_changes(seen):
    own = ["turned", MARKUP, "dark ink", "light ink"]
    assert seen.added["pictures"] == [*BUNDLED, *own, "plain", "town 2"]
    assert seen.added["overflow"] <= 0
    _, unread, plain, duplicate = seen.added["notices"]
    assert "“notes.jpg” is not a picture" in unread
    assert "“plain” has too little texture" in plain
    assert "“town 2” looks the same as “town”" in duplicate

    assert "“damaged.hhg” cannot be opened" in seen.damaged["notices"][1]
    assert seen.damaged["pictures"] == [*BUNDLED, *own, "town 2"]
    assert seen.damaged["outlines"] == seen.photo["outlines"]
    assert "5 pictures" in seen.question
    assert seen.opened["pictures"] == ["turned"]
    assert seen.hosted["pictures"][-1] == "picture 78"


def check_saved_gallery(seen, folder):
    saved = halfhash.Gallery.load(folder / "saved.hhg")
    saved.check()
    assert list(saved.names) == seen.damaged["pictures"]
    for file in ["turned.jpg", f"{MARKUP}.jpg", "dark ink.png", "light ink.png"]:
        (sighting,) = saved.find(folder / file)
        assert sighting.name == Path(file).stem
    assert saved.find(blocks(1))[0].size == (480, 360)


@pytest.mark.slow
def test_a_visit(tmp_path, samples):
    """One test, so that parallel runs do not each repeat the visit."""
    seen = visit(tmp_path, samples)
    assert seen.errors == []
    check_recognition(seen, samples)
    check_benchmark(seen)
    check_without_a_camera(seen)
    check_changes(seen)
    check_saved_gallery(seen, tmp_path)
    assert seen.fetches == ["blocked", "blocked"]
    assert {url for url in seen.requests if not url.startswith((*seen.urls, "blob:"))} == set()


def test_the_server_gives_only_its_files_and_only_to_localhost():
    server = local_server({"index.html": b"page", "a/b.js": b"code"}, 0)
    assert server.server_address[0] == "127.0.0.1"

    def get(path, **headers):
        connection = HTTPConnection(*server.server_address)
        connection.request("GET", path, headers=headers)
        with connection.getresponse() as response:
            return response.status, response.headers["Content-Type"], response.read()

    with serving(server) as port:
        assert get("/?x=1") == (200, "text/html", b"page")
        assert get("/a/b.js")[1].endswith("/javascript")
        assert get("/pyproject.toml")[0] == 404
        assert get("/", Host="other.test")[0] == 403
        with pytest.raises(ValueError, match=f"port {port}.*--port"):
            local_server({}, port)


def test_a_mistake_is_refused_and_nothing_is_written(tmp_path, capsys):
    gallery = halfhash.Gallery()
    gallery.add("picture", blocks(0))
    (tmp_path / "cut.hhg").write_bytes(gallery.to_bytes()[:-100])
    halfhash.load("pixels-128").save(tmp_path / "pixels.hhm")
    for words, expected in [
        ([tmp_path / "cut.hhg"], "cut.hhg"),
        ([tmp_path / "pixels.hhm"], "a gallery is needed"),
        (["--port", 0], "Leave one out"),
    ]:
        assert camera(*words, "-o", tmp_path / "site") == 1
        assert expected in capsys.readouterr().err
    assert not (tmp_path / "site").exists()
