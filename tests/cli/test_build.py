import json

import pytest


def test_the_targets_are_listed(cli):
    names = [target["name"] for target in json.loads(cli("build", "--list", "--json").out)]
    assert len(names) == 16
    table = cli("build", "--list").out
    assert all(name in table for name in names)


@pytest.mark.slow
def test_a_build_reports_its_files_and_keeps_the_users(cli, given, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    words = "build", "model.hhm", "--target", "cortex-m0", "-o", "."
    report = json.loads(cli(*words, "--json").out)
    assert report["half_only"]
    assert report["harness"] == "halfhash-bench.elf"
    assert all((tmp_path / name).is_file() for name in report["files"])
    assert f"{report['flash_bytes']:,} bytes" in cli(*words).out
    assert before == {path: path.read_bytes() for path in before}


def test_mistakes_are_named(cli, given):
    assert "--list" in cli("build", "-o", "out", status=1).err
    assert "not a folder" in cli("build", "--target", "wasm32", "-o", "X.npy", status=1).err
