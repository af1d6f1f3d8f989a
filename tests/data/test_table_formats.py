"""Word vectors, columns of lists, Parquet, JSON Lines and gzip."""

import gzip

import numpy as np
import pandas as pd
import pytest

from halfhash.data import read, read_labelled
from tests.data.files import refusal, same

X = np.random.default_rng(0).normal(size=(70, 4)).round(4)
KINDS = ["cat", "big dog"] * 35
WORDS = ["id", ",", '"we', "#", "label", "7", 'said"', '"', "é", *(f"w{n}" for n in range(61))]
WRITERS = {
    "csv": lambda frame, file: frame.to_csv(file),
    "csv.gz": lambda frame, file: frame.to_csv(file),
    "TSV.gz": lambda frame, file: frame.to_csv(file, sep="\t"),
    "parquet": lambda frame, file: frame.to_parquet(file, index=True),
    "jsonl": lambda frame, file: frame.to_json(file, orient="records", lines=True),
    "jsonl.gz": lambda frame, file: frame.to_json(file, orient="records", lines=True),
}


@pytest.mark.parametrize(("name", "top"), [("w.vec", "70 4\n"), ("w.txt", "70 4\n"), ("w.txt", "")])
@pytest.mark.parametrize("end", ["\n", " \n"])
def test_word_vectors_give_every_row_and_their_words(tmp_path, name, top, end):
    lines = (f"{word} {' '.join(map(str, row))}{end}" for word, row in zip(WORDS, X, strict=True))
    (file := tmp_path / name).write_text(top + "".join(lines), "utf-8")
    same(read(file), X)
    same(read(file, "2.."), X)
    features, words = read_labelled(str(file), "1")
    same(features, X)
    assert words.tolist() == WORDS


@pytest.mark.parametrize("separator", ",\t")
def test_a_stray_quote_swallows_no_rows(tmp_path, separator):
    text = "".join(f"{word}{separator}{n}\n" for n, word in enumerate(["a", '"b', "c", 'd"', "e"]))
    (tmp_path / "t.csv").write_text(text)
    assert read(tmp_path / "t.csv", "1").tolist() == ["a", '"b', "c", 'd"', "e"]


@pytest.mark.parametrize("suffix", WRITERS)
def test_columns_of_numbers_are_read_with_their_labels(tmp_path, suffix):
    file = tmp_path / f"t.{suffix}"
    WRITERS[suffix](pd.DataFrame(X, columns=list("abcd")).assign(kind=KINDS), file)
    same(read(file, "a..d"), X)
    features, labels = read_labelled(str(file), "kind")
    same(features, X)
    assert labels.tolist() == KINDS


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("vectors", [X.tolist(), list(X)], ids=["lists", "arrays"])
def test_a_column_of_lists_is_the_features(tmp_path, suffix, vectors):
    file = tmp_path / f"t.{suffix}"
    WRITERS[suffix](pd.DataFrame({"year": 2020, "kind": KINDS, "embedding": vectors}), file)
    same(read(file), X)
    same(read(file, "embedding"), X)
    features, labels = read_labelled(str(file), "kind", n_features=4)
    same(features, X)
    assert labels.tolist() == KINDS


def test_a_long_vector_that_numpy_wrapped_is_one_row(tmp_path):
    pd.DataFrame({"v": list(np.tile(X, 9))}).to_csv(tmp_path / "t.csv")
    same(read(tmp_path / "t.csv"), np.tile(X, 9))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.parquet", b"a,b\n1,2\n", "is not Parquet"),
        ("t.jsonl", b'{"v": [1, 2]}\n{"v": [1,', "is not JSON Lines"),
        ("t.jsonl", b'{"v": [1, 2]}\n{"v": [3, 4]}\n{}\n', '"v" of row 3 has a list of 0'),
        ("t.jsonl", b'{"v": [1, 2]}\n{"v": [3, null]}\n', '"v" of row 2 holds'),
        ("t.jsonl", b'{"a": 1, "b": 2}\n{"a": 3}\n', '"b" of row 2 is empty'),
        ("t.jsonl", b'{"a": 1, "b": {"c": 2}}\n{"a": 3, "b": {"c": 2}}\n', "not a number"),
        ("t.jsonl", b'{"v": [[1, 2], [3, 4]]}\n', '"v" of row 1 holds'),
        ("t.csv.gz", gzip.compress(b"1,2\n" * 99, mtime=0)[:-9], "is not a gzip file"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, name, content, cause):
    assert cause in refusal(tmp_path / name, content)
