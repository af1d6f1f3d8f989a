import pytest

from halfhash.export._folders import write_folder

FIRST = {"a.txt": b"one", "deep/er/b.txt": b"two"}
SECOND = {"a.txt": b"three", "deep/er/b.txt": b"four", "new/c.txt": b"five"}


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


def test_a_later_export_replaces_its_own_files_and_keeps_the_rest(tmp_path):
    write_folder(tmp_path / "out", FIRST | {"old.txt": b"old"})
    (tmp_path / "out/deep/mine.txt").write_bytes(b"mine")
    write_folder(tmp_path / "out", SECOND)
    expected = SECOND | {"old.txt": b"old", "deep/mine.txt": b"mine"}
    assert expected.items() <= contents(tmp_path / "out").items()


@pytest.mark.parametrize("obstacle", ["deep/er/b.txt", "new/c.txt", "new", "new/c.txt/inside"])
def test_a_users_file_or_edit_stops_it_before_any_change(tmp_path, obstacle):
    write_folder(tmp_path, FIRST)
    (tmp_path / obstacle).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / obstacle).write_bytes(b"mine")
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=r"[Cc]hoose another"):
        write_folder(tmp_path, SECOND)
    assert contents(tmp_path) == before


def test_a_failure_while_staging_leaves_no_trace(tmp_path):
    resource = pytest.importorskip("resource")
    write_folder(tmp_path, FIRST)
    before, limits = contents(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            write_folder(tmp_path, SECOND | {"new/big": bytes(2000), "last": b""})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(tmp_path) == before


def test_missing_parents_are_made_unless_a_file_is_in_the_way(tmp_path):
    (tmp_path / "file").write_bytes(b"mine")
    for path in ("file", "file/out"):
        with pytest.raises(ValueError, match="file is not a folder"):
            write_folder(tmp_path / path, FIRST)
    assert contents(tmp_path) == {"file": b"mine"}
    write_folder(tmp_path / "absent/out", FIRST)
    assert FIRST.items() <= contents(tmp_path / "absent/out").items()


def test_pruning_deletes_only_its_own_unedited_files_in_that_subfolder(tmp_path):
    write_folder(tmp_path, dict.fromkeys(["old", "src/old", "src/edited", "src/kept"], b"one"))
    (tmp_path / "src/edited").write_bytes(b"mine")
    (tmp_path / "src/mine").write_bytes(b"one")
    write_folder(tmp_path, {"src/kept": b"one"}, prune="src")
    assert {path.name for path in (tmp_path / "src").iterdir()} == {"edited", "kept", "mine"}
    assert (tmp_path / "old").exists()
