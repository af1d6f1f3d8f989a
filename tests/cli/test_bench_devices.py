from pathlib import Path

import pytest

from tests.cli.reports import report, report_with_a_frame
from tests.support import program


def test_reports_are_tabulated_and_drawn(cli):
    Path("phone.json").write_text(report(), "utf-16")
    Path("$board^$.json").write_text(f"Reset {{ok}}\n{report(unit='cycles')}\nbye", newline="\r\n")
    out = cli("bench", "phone.json", "$board^$.json", "--plot", "devices.png").out
    assert "phone: 32 rows of 128 uint8 to 256 bits, in ns a row" in out
    assert "in cycles a row" in out
    assert "neon 40.0 (10%) 50.0 (10%) 1,000.0 (10%) 25.0x 2.5 (10%)" in " ".join(out.split())
    assert Path("devices.png").read_bytes().startswith(b"\x89PNG")


def test_a_frame_is_shown_by_stage(cli):
    Path("camera.json").write_text(report_with_a_frame())
    Path("rows.json").write_text(report())
    out = " ".join(cli("bench", "camera.json", "rows.json", "--plot", "devices.svg").out.split())
    assert out.count("A 320 x 240 frame to 300 keypoints and codes, in thousands of ns") == 1
    assert "neon 1.0 2.0 0.5 4.6 0.0 8.0 (5%)" in out
    assert "Describe" in Path("devices.svg").read_text()


@pytest.mark.parametrize("text", [report(), report_with_a_frame()], ids=["rows", "frame"])
def test_its_own_json_reads_back(cli, text):
    Path("a.json").write_text(text)
    Path("both.json").write_text(cli("bench", "a.json", "a.json", "--json").out)
    assert cli("bench", "both.json").out == cli("bench", "a.json", "a.json").out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no report"),
        ("[1, 2]", "no report"),
        (report()[:-40], "cut or garbled"),
        (report(halfhash_harness=2), "format 2"),
        (report(correct=False), "differ from the host's"),
        (report(error="out of room"), "out of room"),
        (report(kernels=[]), "no kernels"),
        (report(kernels=[{}]), "no field 'name'"),
        (report_with_a_frame().replace("until_select", "other"), "no field 'until_select'"),
        (report(kernels=7), "not as the harness writes it"),
        (report().replace(": 40,", ": 0,"), "a median of 0"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_report_is_refused_by_name(cli, text, cause):
    Path("bad.json").write_text(text)
    err = cli("bench", "bad.json", status=1).err
    assert "bad.json" in err
    assert cause in err


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("--target ios-arm64", "halfhash build --target ios-arm64"),
        ("--target cortex-m4", "the package qemu-system-arm"),
        ("--target android-arm64", "the package qemu-user"),
        ("--target toaster", "cortex-m55"),
        ("--target cortex-m4 --data X.npy", "Leave it out"),
        ("a.json sift-64", "without models"),
        ("a.json --target cortex-m4", "without models or --target"),
        ("sift-64 --plot a.png", "Give it --target"),
    ],
)
def test_what_cannot_run_says_what_to_do(cli, monkeypatch, tmp_path, words, advice):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert advice in cli("bench", *words.split(), status=1).err


@pytest.mark.slow
def test_a_target_reports_instructions_and_never_time(cli, given):
    program("qemu-system-arm")
    out = cli("bench", "model.hhm", "--target", "cortex-m4").out
    assert "model.hhm on cortex-m4: 16 rows of 24 uint8 to 12 bits, in instructions a row" in out
    assert "They are not time." in out
    assert "Times" not in out
