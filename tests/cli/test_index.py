"""`index`, `search`, and `inspect` of an index, against a plain scan."""

import json
import tracemalloc
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np
import pytest

import halfhash
from halfhash.cli import _app, _rows
from tests.support import oracle

pytestmark = pytest.mark.filterwarnings("default::UserWarning")


@pytest.fixture
def stored(cli, given, monkeypatch):
    """rows.hhi, with ids from 0. Blocks are short, so that X takes several."""
    monkeypatch.setattr(_rows, "_BLOCK_BYTES", 128 * 8 * 24)
    cli("index", "model.hhm", "X.npy", "-o", "rows.hhi")
    given.codes = oracle.encode(given.model._spec, given.X)
    np.save("codes.npy", given.codes)
    return given


def neighbors(cli, command):
    listed = json.loads(cli("search", *command.split(), "--json").out)["neighbors"]
    return [[each["query"], each["id"], each["distance"]] for each in listed]


def ids_in(path):
    return sorted(halfhash.Index.load(path).ids.tolist())


@pytest.mark.parametrize("queries", ["X.npy", "--codes codes.npy"])
def test_searches_give_what_a_scan_gives(cli, stored, queries):
    codes = stored.codes
    assert neighbors(cli, f"rows.hhi {queries} -k 3") == oracle.knn(codes, codes, 3)
    assert neighbors(cli, f"rows.hhi {queries} --radius 1") == oracle.within(codes, codes, 1)


def test_ready_codes_need_no_model(cli, stored):
    cli("index", "--codes", "codes.npy", "-o", "plain.hhi")
    assert neighbors(cli, "plain.hhi codes.npy") == oracle.knn(stored.codes, stored.codes, 10)
    assert json.loads(cli("inspect", "plain.hhi", "--json").out)["model"] is None


def test_only_allowed_ids_are_found_and_no_missing_one_is_listed(cli, stored):
    Path("two.txt").write_text("7\n250\n")
    np.save("one.npy", stored.X[7])
    assert [id_ for _, id_, _ in neighbors(cli, "rows.hhi one.npy --allowed two.txt")] == [7, 250]
    assert len(neighbors(cli, "rows.hhi one.npy -k 1000000000")) == 300


def test_files_of_results_keep_ids_that_a_float_would_round(cli, stored):
    ids = 2**62 + np.arange(300)
    Path("ids.csv").write_text("\n".join(["id", *map(str, ids), ""]))
    cli("index", "model.hhm", "X.npy", "--ids", "ids.csv", "-o", "large.hhi")
    for name in ("found.csv", "found.npz", "found.npy"):
        cli("search", "large.hhi", "X.npy", "-k", 2, "-o", name)
    expected = np.add(oracle.knn(stored.codes, stored.codes, 2), [0, 2**62, 0])
    assert np.array_equal(np.loadtxt("found.csv", np.int64, delimiter=",", skiprows=1), expected)
    with np.load("found.npz") as found:
        assert np.array_equal([found["query"], found["id"], found["distance"]], expected.T)
    assert np.array_equal(np.load("found.npy"), expected[:, 1].reshape(300, 2))


@pytest.mark.parametrize("column", ["key", "table.csv:key"])
def test_a_column_of_the_table_gives_the_ids(cli, stored, column):
    header = ",".join(["key", *(f"f{n}" for n in range(24))])
    table = np.column_stack([5 * np.arange(300), stored.X])
    np.savetxt("table.csv", table, "%d", ",", header=header, comments="")
    cli("index", "model.hhm", "table.csv", "--ids", column, "-o", "table.hhi")
    expected = np.multiply(oracle.knn(stored.codes, stored.codes, 1), [1, 5, 1])
    assert neighbors(cli, "table.hhi X.npy -k 1") == expected.tolist()


def test_an_index_is_changed_in_place(cli, stored):
    np.save("more.npy", stored.X[:3])
    np.save("ids.npy", [0, 299, -5])
    Path("gone.txt").write_text("1\n2\n9999\n")
    words = "index", "rows.hhi", "more.npy", "-o", "rows.hhi"
    result = cli(*words, "--ids", "ids.npy", "--remove", "gone.txt")
    assert "1 added, 2 replaced, 2 removed" in result.out
    assert "lacks 1 of the ids" in result.err
    cli(*words)
    assert ids_in("rows.hhi") == [-5, 0, *range(3, 303)]
    assert [1, 299, 0] in neighbors(cli, "rows.hhi more.npy --radius 0")


def test_two_indexes_merge_and_shared_ids_give_a_warning(cli, stored):
    np.save("ids.npy", 290 + np.arange(300))
    cli("index", "model.hhm", "X.npy", "--ids", "ids.npy", "-o", "next.hhi")
    assert "10 of the ids" in cli("index", "rows.hhi", "next.hhi", "-o", "both.hhi").err
    assert ids_in("both.hhi") == list(range(590))
    assert ids_in("rows.hhi") == list(range(300))


def test_no_rows_make_an_empty_index_that_finds_nothing(cli, stored):
    np.save("none.npy", stored.X[:0])
    cli("index", "model.hhm", "none.npy", "-o", "rows.hhi", "--replace")
    assert neighbors(cli, "rows.hhi X.npy") == neighbors(cli, "rows.hhi none.npy") == []


def test_repeated_ids_and_an_idle_metric_give_warnings(cli, stored):
    words = "index", "model.hhm", "X.npy", "--ids", "y.npy", "--metric", "cosine", "-o", "new.hhi"
    warned = cli(*words).err
    assert "repeats an id 280 times" in warned
    assert "--metric has no effect" in warned


def test_the_full_check_finds_a_flipped_bit_among_the_rows(cli, stored):
    assert "passed" in cli("inspect", "rows.hhi", "--check").out
    content = bytearray(Path("rows.hhi").read_bytes())
    content[-100] ^= 1
    Path("rows.hhi").write_bytes(content)
    assert "300 codes of 2 bytes" in cli("inspect", "rows.hhi").out
    assert "rows.hhi" in cli("inspect", "rows.hhi", "--check", status=1).err
    cli("export", "rows.hhi", "--to", "blob", "-o", "rows.bin", status=1)


def test_a_large_file_is_read_in_blocks_under_one_bar(cli, stored, monkeypatch):
    X = np.random.default_rng(0).random((2_000, 1_000))
    halfhash.Index(halfhash.train(X[:50], method="lsh", n_bits=8)).save("wide.hhi")
    with h5py.File("wide.h5", "w") as file:
        file["X"] = X
    monkeypatch.setattr(_rows, "_BLOCK_BYTES", 128 * X[0].nbytes)
    steps = {}

    @contextmanager
    def display(description, total):
        yield steps.setdefault((description, total), []).append

    monkeypatch.setattr(_app, "progress_bars", lambda: display)
    tracemalloc.start()
    cli("index", "wide.hhi", "wide.h5", "-o", "wide.hhi")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 3
    assert steps == {("Adding", 2_000): [128] * 15 + [80]}


def test_an_autoencoder_is_suggested_for_embeddings_and_estimates_their_cosines(cli):
    X = np.random.default_rng(0).normal(size=(300, 8)).astype("f4")
    np.save("X.npy", X)
    np.save("positive.npy", abs(X))
    result = cli("train", "X.npy", "-b", 8, "-o", "default.hhm", "--json")
    assert "--method autoencoder" in result.err
    assert json.loads(result.out)["training"]["method"] == "half-rank"
    assert not cli("train", "positive.npy", "-b", 8, "-o", "default.hhm").err
    assert not cli("train", "X.npy", "-m", "autoencoder", "-b", 64, "-o", "model.hhm").err

    assert "cosine" in cli("index", "model.hhm", "X.npy", "--metric", "cosine", "-o", "a.hhi").out
    queries, ids, distances = zip(*neighbors(cli, "a.hhi X.npy"), strict=True)
    unit = X / np.linalg.norm(X, axis=1, keepdims=True)
    assert np.abs(1 - (unit @ unit.T)[queries, ids] - distances).mean() < 0.05


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("index model.hhm X.npy -o rows.hhi", "To add to it"),
        ("index model.hhm X.npy -o y.npy", "--replace"),
        ("index rows.hhi X.npy -o cut.hhi", "--replace"),
        ("index model.hhm X.npy -o model.hhm --replace", "also an input"),
        ("index rows.hhi X.npy -o X.npy --replace", "also an input"),
        ("index codes.npy -o new.hhi", "--codes codes.npy"),
        ("index model.hhm codes.npy -o new.hhi", "--codes codes.npy"),
        ("index model.hhm -o new.hhi", "DATA"),
        ("index model.hhm X.npy --codes codes.npy -o new.hhi", "only one"),
        ("index --codes nan.npy -o new.hhi", "uint8"),
        ("index rows.hhi nan.npy -o rows.hhi", "nan.npy: Row 207"),
        ("index rows.hhi turned.npy -o rows.hhi", "transpose"),
        ("index rows.hhi X.npy --ids names.txt -o rows.hhi", "positions"),
        ("index rows.hhi X.npy --ids few.npy -o rows.hhi", "300 rows and few.npy has 2 ids"),
        ("index rows.hhi X.npy --ids minus.npy -o rows.hhi", "-1"),
        ("index rows.hhi X.npy --ids half.npy -o rows.hhi", "0.5"),
        ("index rows.hhi X.npy --ids rounded.npy -o rows.hhi", "rounded"),
        ("index rows.hhi X.npy --ids huge.npy -o rows.hhi", "int64"),
        ("index rows.hhi X.npy --ids X.npy -o rows.hhi", "one column"),
        ("index rows.hhi X.npy --metric cosine -o rows.hhi", "Leave out --metric"),
        ("index model.hhm X.npy --metric dot -o new.hhi", "cosine"),
        ("index model.hhm --remove few.npy -o new.hhi", "needs an index"),
        ("index sift-64 rows.hhi -o new.hhi", "build both alike"),
        ("index cut.hhi X.npy -o cut.hhi", "cut.hhi"),
        ("search model.hhm X.npy", "halfhash index"),
        ("search X.npy rows.hhi", "X.npy"),
        ("search cut.hhi X.npy", "cut.hhi"),
        ("search rows.hhi", "QUERIES"),
        ("search rows.hhi nan.npy", "Row 207"),
        ("search rows.hhi X.npy --effort -1", "effort"),
        ("search rows.hhi X.npy --effort nan", "effort"),
        ("search rows.hhi X.npy --radius 2 -k 3", "Omit -k"),
        ("search rows.hhi X.npy --radius 2 -o new.npy", ".csv"),
        ("search rows.hhi X.npy -o X.npy", "also an input"),
        ("search rows.hhi X.npy -o new.hhi", ".csv"),
        ("search rows.hhi X.npy -o /dev/stdout --json", "mixed on stdout"),
        ("inspect cut.hhi", "cut.hhi"),
        ("encode rows.hhi X.npy -o new.npy", "is an index"),
        ("export rows.hhi --to header -o new.h", "not an index"),
        ("export rows.hhi --to c --bits 8 -o new", "--bits"),
        ("export rows.hhi --to blob -o rows.hhi", "also an input"),
    ],
)
def test_a_mistake_is_a_short_message_and_no_file_changes(cli, stored, command, expected):
    count = np.arange(300)
    arrays = {
        "nan": np.where(count[:, None] == 207, np.nan, stored.X),
        "turned": stored.X.T,
        "few": count[:2],
        "minus": count - 1,
        "half": count / 2,
        "rounded": np.float32(2**24 + count),
        "huge": count.astype("u8") + np.uint64(2**63),
    }
    for name, array in arrays.items():
        np.save(name, array)
    Path("names.txt").write_text("".join(f"note-{n}.md\n" for n in count))
    Path("cut.hhi").write_bytes(Path("rows.hhi").read_bytes()[:-9])
    before = {path: path.read_bytes() for path in Path().iterdir()}

    result = cli(*command.split(), status=1)
    assert result.err.startswith("Error: ")
    assert expected in result.err
    assert len(result.err.splitlines()) == 1
    assert result.out == ""
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
