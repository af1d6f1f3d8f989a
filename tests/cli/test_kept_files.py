"""An output never replaces a user's file of another kind."""

import pytest

import halfhash


@pytest.fixture
def files(given, tmp_path):
    index = halfhash.Index(given.model)
    index.add(given.X)
    index.save(tmp_path / "notes.hhi")
    halfhash.Gallery().save(tmp_path / "posters.hhg")
    (tmp_path / "notes.txt").write_text("mine")
    return {path.name: path.read_bytes() for path in tmp_path.iterdir()}


@pytest.mark.parametrize("name", ["y.npy", "notes.txt", "notes.hhi", "posters.hhg"])
@pytest.mark.parametrize(
    "command",
    ["train X.npy -m rhalf", "export model.hhm --to blob", "export model.hhm --to header"],
)
def test_a_file_of_another_kind_is_kept(cli, files, tmp_path, command, name):
    assert f"{name} exists" in cli(*command.split(), "-o", name, status=1).err
    assert (tmp_path / name).read_bytes() == files[name]


def test_a_model_replaces_a_model_under_any_name(cli, given, tmp_path):
    given.model.save(tmp_path / "old.dat")
    cli("train", "X.npy", "-m", "rhalf", "-b", 8, "-o", "old.dat")
    assert halfhash.load(tmp_path / "old.dat").n_bits == 8


@pytest.mark.parametrize("name", ["sift.hhm", "a.jpg"])
def test_the_demo_replaces_only_its_own_files(cli, quick_demo, tmp_path, name):
    cli("demo", "-o", "out")
    cli("demo", "-o", "out")
    (tmp_path / "out" / name).write_text("mine")
    assert name in cli("demo", "-o", "out", status=1).err
    assert (tmp_path / "out" / name).read_text() == "mine"


def test_a_header_replaces_a_header_under_any_name(cli, given, tmp_path):
    for name in ("first", "second"):
        cli("export", "model.hhm", "--to", "header", "--name", name, "-o", "model.inl")
    assert "second_encode_u8" in (tmp_path / "model.inl").read_text()
