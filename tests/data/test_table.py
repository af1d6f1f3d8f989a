import csv
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from halfhash.data import read

WHOLE = np.random.default_rng(0).integers(0, 256, (70, 5))
NAMES = list("abcde")


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def write(content, key=None, name="t.csv"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read(folder / name, key)

    return write


@pytest.mark.parametrize("X", [WHOLE, WHOLE / 16 - 3], ids=["whole", "fractions"])
@pytest.mark.parametrize("columns", [None, NAMES])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"index": False},
        {"index": False, "header": False},
        {"sep": ";", "decimal": ","},
        {"sep": "\t", "decimal": ",", "index": False},
        {"sep": " ", "index": False},
        {"sep": " ", "decimal": ",", "index": False},
        {"quoting": csv.QUOTE_ALL, "lineterminator": "\r\n"},
        {"index_label": False},
    ],
    ids=str,
)
def test_what_pandas_writes_is_read_back(table, X, columns, options):
    frame = pd.DataFrame(X, columns=columns)
    np.testing.assert_array_equal(table(frame.to_csv(**options)), X)


@pytest.mark.parametrize("name", ["t.txt", "t.DAT", "t.CSV", "t.tsv"])
@pytest.mark.parametrize("header", ["", "a b c d e", "Made today\nby hand"])
def test_what_numpy_writes_is_read_back(tmp_path, name, header):
    np.savetxt(tmp_path / name, WHOLE / 7, header=header, footer="end")
    np.testing.assert_array_equal(read(tmp_path / name), WHOLE / 7)


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\na;b;c\n1,5;2;3\n4;5;6",
        "My data, 2024\n\na,b,c\n1.5,2,3\n,,\n\n4,5,6\n",
        "Exported,2024,\n,,\na,b,c\n1.5,2,3\n4,5,6\n",
        "a,b,c,\n1.5,2,3,\n4,5,6,\n",
        "a,b,c\n1.5,2,3,\n4,5,6,\n",
        ",,,\n,a,b,c\n,1.5,2,3\n,4,5,6\n",
        '"a" "b" "c"\n"7" 1.5 2 3\n"3" 4 5 6\n',
        '"","a","b","c"\n"x",1.5,2,3\n"y",4,5,6\n',
        "  1.5   2\t3\r 4 5   6 \r",
        "1.5, 2, 3\n4, 5, 6\n",
        '"1,5",2,3\n4,5,6\n',
        '"two\nlines",b,c\n1.5,2,3\n4,5,6\n',
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_values(table, text):
    assert table(text).tolist() == [[1.5, 2, 3], [4, 5, 6]]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0,1,2\n3,4,5\n", [[0, 1, 2], [3, 4, 5]]),
        ("0,1\n1,0\n", [[0, 1], [1, 0]]),
        ('"1,234",2.5\n3,4\n', [[1234, 2.5], [3, 4]]),
        ("1.234;2,5\n3;4\n", [[1234, 2.5], [3, 4]]),
        ("1,234;2\n3;4\n", [[1.234, 2], [3, 4]]),
        ("label\ncat\nbig dog\n", ["cat", "big dog"]),
        ("Boeing 747\nAirbus 320\n" * 2, ["Boeing 747", "Airbus 320"] * 2),
        ("Our features, by hand\na b\n0 0\n", [[0, 0]]),
        ("class 1\nclass 2\n", ["class 1", "class 2"]),
        ("cat,dog,cat\n", [["cat", "dog", "cat"]]),
        ("Kinds\n\nkind\n1\n2\n", [1, 2]),
        (",0\n0,7\n1,9\n", [7, 9]),
    ],
)
@pytest.mark.filterwarnings("ignore:.*line [23] .* left out as a heading")
def test_look_alikes_are_told_apart(table, text, values):
    assert table(text).tolist() == values


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_accents_survive_any_encoding(table, encoding):
    content = "a,espèce\n1,café\n2,thé\n3,\n".encode(encoding)
    assert table(content, "espe\u0300ce").tolist() == ["café", "thé", ""]


def test_a_header_among_words_or_of_numbers_is_known_by_its_name(table):
    assert table("file,kind\na.jpg,cat\nb.jpg,dog\n", "kind").tolist() == ["cat", "dog"]
    assert table("label,400,410\ncat,1,2\ndog,3,4\n", "400..").tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize("units", ["mm,kg,", "-,-,"])
def test_a_row_of_units_is_not_a_row_of_values(table, units):
    with pytest.warns(UserWarning, match=r"line 2 \(.+\) is left out"):
        assert table(f"a,b,label\n{units}\n1,2,cat\n3,4,dog\n", "label").tolist() == ["cat", "dog"]


@pytest.mark.parametrize("separator", ", ")
def test_a_label_in_quotes_may_span_lines(table, separator):
    frame = pd.DataFrame({"a": [1, 2, 3], "b": 4, "label": ["cat", "two\nlines", "dog"]})
    assert table(frame.to_csv(sep=separator, index=False), "label").tolist() == list(frame.label)


@pytest.mark.parametrize("separator", ",;\t ")
def test_a_quote_that_is_never_closed_is_part_of_its_word(table, separator):
    text = '"a,1,2\nb,3,4\nc,5,6\n'.replace(",", separator)
    assert table(text, "1").tolist() == ['"a', "b", "c"]


def test_numbers_in_a_label_do_not_make_spaces_the_separator(table):
    assert table("1,2,size 3 4\n3,4,size 4 5\n", "3").tolist() == ["size 3 4", "size 4 5"]


def test_composed_and_decomposed_accents_are_one_label(table):
    assert table("caf\u00e9\ncafe\u0301\n").tolist() == ["caf\u00e9"] * 2


@pytest.mark.parametrize(
    ("key", "values"),
    [("b", [2, 5]), ("B", [2, 5]), ("1", [1, 4]), ("-1", [3, 6]), ("b..", [[2, 3], [5, 6]])],
)
def test_a_key_picks_columns(table, key, values):
    assert table("# a,b,c\n1,2,3\n4,5,6\n", key).tolist() == values


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2,3\n\n4,,6\n7,8,9\n", "line 3, column 2 is empty"),
        (",2,3\n4,5,6\n7,8,9\n", "line 1, column 1 is empty"),
        ("1,?,?\n4,5,6\n7,8,9\n", "line 1, column 2 holds '?'"),
        ("1,2,oops\n4,5,6\n7,8,9\n", "line 1, column 3 holds 'oops'"),
        ("oops,2,3\n4,5,6\n7,8,9\n", "line 1, column 1 holds 'oops'"),
        ("nan,nan\n4,5\n7,8\n", "line 1, column 1 holds 'nan'"),
        ("1,2\n4,5,6\n7,8,9\n", "line 1 has 2 cells"),
        ("1,2,3\n4,5,6\n7,8", "line 3 has 2 cells"),
        ("1,2\n" * 99 + "1,2,3\n", "line 100 has 3 cells"),
        ('1,2\n3,4\n5,"6', "line 3 opens a quote"),
        ('7,"1,234"\n3,4\n', "line 1, column 2 holds 1,234"),
        ("7;1.234\n3;4\n", "line 1, column 2 holds 1.234"),
        ("1,5;2\n3.5;4\n", "line 2, column 1 holds '3.5'"),
        ("a,kind\n1,cat\n2,dog\n", "--labels kind"),
        ("id,a,b\n17,1,2\n5,3,4\n", "t.csv:a..b"),
        ("".join(f"{n},7,8\n" for n in range(9)), "t.csv:2..3"),
        ("0,1,2\n2,1,3\n1,1,0\n", "line 1 counts from 0"),
        ("\n\n", "no rows"),
        ("1,2,3,4,5,6,7,8\n" + "9,1,40,3,0,2,7,7\n" * 3, "line 1 counts from 1"),
        ("a,b\nNone,None\n1,2\n3,4\n", "line 2, column 1 holds 'None'"),
        ("a,b,c\nn/a,err,err\n1,2,3\n3,4,5\n", "line 2, column 1 holds 'n/a'"),
        ("id,b,c\nn/a,err,err\n1,2,3\n3,4,5\n", "line 2, column 1 holds 'n/a'"),
        ("313\t81\n1.373\t-1.052\n", "line 2, column 1 holds 1.373"),
        ("313;81\n1,373;5\n", "line 2, column 1 holds 1,373"),
        ('v\n"[1, 2]"\n"[3, 4]"\n"[5, 6, 7]"\n', "line 4, column 1 has a list of 3"),
        ('v\n"[1, 2]"\n"[3, 4]"\n"[5, x]"\n', "line 4, column 1 holds '[5, x]'"),
        ("3 2\ncat 1.5 2\ndog 3 4\n", "line 1 announces 3 words, and 2 follow"),
        ("1,2\n3,4\n".encode("utf-16-le"), "UTF-16 with a byte-order mark"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_place(table, text, cause):
    with pytest.raises(ValueError, match=rf"t\.csv: .*{re.escape(cause)}"):
        table(text)


@pytest.mark.parametrize(
    ("cell", "value"),
    [("2.5", 2.5), ("1e-3", 0.001), ('" 7"', 7), ("\u22123", -3), ("true", 1), ("9" * 20, 1e20)],
)
def test_one_other_cell_far_down_whole_numbers_keeps_its_value(table, cell, value):
    text, rows = "300,2\n" * 70, [[300, 2]] * 70
    assert table(f"{text}4,{cell}\n{text}").tolist() == [*rows, [4, value], *rows]


@pytest.mark.parametrize("letter", ["①", "आ", "鼒", "\U000f0000", "\U0010fffd"])
@pytest.mark.parametrize("cell", ["{}", "1{}", "1.5{}"])
def test_no_letter_is_read_as_a_number(table, letter, cell):
    with pytest.raises(ValueError, match="line 4, column 2"):
        table(f"a,b\n1,2\n3,4\n7,{cell.format(letter)}\n5,6\n")


def test_text_beside_the_numbers_may_hold_any_marks(table):
    text = 'name;a;b\n"x;\ny.jpg";1,5;2\nz,1.png;3;4,25\n'
    assert table(text, "a..b").tolist() == [[1.5, 2], [3, 4.25]]


@pytest.mark.parametrize(
    "ids", [np.random.default_rng(0).permutation(70) + 1, np.cumsum(WHOLE[:, 0] + 1)]
)
def test_shuffled_or_thinned_ids_are_not_a_feature(table, ids):
    text = pd.DataFrame(WHOLE, ids).to_csv(header=False)
    with pytest.raises(ValueError, match=r"column 1 looks like the rows' ids.*t\.csv:2\.\.6"):
        table(text)
    np.testing.assert_array_equal(table(text, ".."), np.column_stack([ids, WHOLE]))


@pytest.mark.parametrize(
    "X", [np.arange(140).reshape(70, 2), np.sort(WHOLE, axis=0), WHOLE * 1000 + WHOLE[::-1]]
)
def test_sorted_or_distinct_features_are_not_ids(table, X):
    np.testing.assert_array_equal(table(pd.DataFrame(X).to_csv(header=False, index=False)), X)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("form", ["%.4f", "%.6e"])
def test_a_cut_inside_the_last_number_of_a_fixed_format_is_found(table, form, encoding):
    text = pd.DataFrame(WHOLE / 16 - 9).to_csv(float_format=form, lineterminator="\n").rstrip()
    np.testing.assert_array_equal(table(text.encode(encoding)), WHOLE / 16 - 9)
    for size in range(text.rindex(",") + 1, len(text)):
        with pytest.raises(ValueError, match="line 71"):
            table(text[:size].encode(encoding))
    assert table(f"{text[: text.rindex(',')]},7\n".encode(encoding))[-1, -1] == 7


@given(
    X=arrays(
        float,
        st.tuples(st.integers(1, 7), st.integers(2, 6)),
        elements=st.floats(-1e30, 1e30) | st.integers(0, 255),
    ),
    marks=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", " .", "|."]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    end=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    above=st.sampled_from(["", "header", "title"]),
    quote=st.sampled_from(["", '"']),
    trailing=st.booleans(),
)
@pytest.mark.filterwarnings("ignore:.*é0.* left out as a heading")
def test_any_matrix_in_any_style_is_read_back(
    table, X, marks, encoding, end, above, quote, trailing
):
    separator, mark = marks
    rows = [[f"{value:.17e}".replace(".", mark) for value in row] for row in X]
    if above:
        rows.insert(0, [f"é{c}" for c in range(X.shape[1])])
    lines = [separator.join(quote + c + quote for c in row) + separator * trailing for row in rows]
    text = end.join(["Our features, by hand"] * (above == "title") + lines)
    np.testing.assert_array_equal(table(text.encode(encoding)), X)


PIECES = [*',;\t "\n\n\r#.-012', "1.5", "nan", "label", "id", "é", "sep=", "1e999", "1,234"]


@given(
    content=st.binary(max_size=40) | st.lists(st.sampled_from(PIECES), max_size=40).map("".join),
    key=st.sampled_from([None, "1", "-1", "label", "2..", ".."]),
)
@pytest.mark.filterwarnings("ignore:.*left out as a heading")
def test_any_bytes_give_values_or_a_message(table, content, key):
    try:
        assert table(content, key).size
    except ValueError as error:
        assert re.fullmatch(r"Cannot read .*t\.csv: (it|line|column).*\.", str(error), re.S)  # noqa: PT017


def test_a_line_of_millions_of_cells_is_refused_with_the_limit(table):
    with pytest.raises(ValueError, match="line 1 has 2,000,001 cells, and the limit is 1,000,000"):
        table("1," * 2_000_000 + "1")


@pytest.mark.parametrize("first", [0, 1])
def test_a_row_that_counts_is_data_under_a_header(table, first):
    rows = [list(range(first, first + 8)), [0.5] * 8, [2.5] * 8]
    assert (
        table(
            pd.DataFrame(rows, columns=list("abcdefgh")).to_csv(index=False, float_format="%g")
        ).tolist()
        == rows
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["µm°±", "ÉTÉ", "é0", "€", "coding: cp1252 é"])
def test_text_that_is_unlike_prose_is_decoded(table, word, encoding):
    for end in ("", "\n"):
        assert table(f"{word},1.5\n{word},2.5{end}".encode(encoding), "1").tolist() == [word] * 2


FAILED = ["None", "n/a", "err", "NA", "?", "#DIV/0!", "oops", "x y", '"', '"a', 'b"']


@given(
    data=st.data(),
    n_rows=st.integers(6, 70),
    width=st.integers(2, 9),
    separator=st.sampled_from(",;\t "),
    has_header=st.booleans(),
    has_words=st.booleans(),
    step=st.sampled_from([1, 0.25]),
)
def test_each_data_line_is_in_the_result_or_a_message_names_it(
    table, data, n_rows, width, separator, has_header, has_words, step
):
    values = np.random.default_rng(n_rows).integers(10, 99, (n_rows, width)) * step
    rows = [[f"{value:g}" for value in row] for row in values]
    odd = data.draw(st.sets(st.integers(0, 2) | st.integers(0, n_rows - 1), max_size=2))
    for row in odd:
        # With no header, a first line of words is the header.
        words = FAILED if has_header or row else FAILED[:6]
        rows[row] = data.draw(
            st.just([str(n + 1) for n in range(width)])
            | st.lists(st.sampled_from(words), min_size=width, max_size=width)
            | st.just(rows[row][:-1])
        )
    if has_words:
        quotes = st.sampled_from(["w{}"] * 6 + ['"w{}', 'w{}"'])
        rows = [[data.draw(quotes).format(n), *row] for n, row in enumerate(rows)]
        # A quote that opens on a short line and is closed later is a sound cell of several lines.
        rows = [row if len(row) > width else ["short", *row[1:]] for row in rows]
    header = [["word"] * has_words + [f"f{c}" for c in range(width)]] * has_header
    text = "".join(separator.join(row) + "\n" for row in header + rows)
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            found = table(text, f"{1 + has_words}..").tolist()
        except ValueError as error:
            assert re.search(r"line \d+|has no column", str(error))  # noqa: PT017
            return
    spans = re.findall(r"line (\d+)(?: to (\d+))?", " ".join(str(w.message) for w in caught))
    named = {n for first, last in spans for n in range(int(first), int(last or first) + 1)}
    kept = [row[-2:] for line, row in enumerate(rows, 1 + has_header) if line not in named]
    assert [[f"{value:g}" for value in row[-2:]] for row in found] == kept


@pytest.mark.parametrize("separator", ",;§")
@pytest.mark.parametrize(("usual", "cell", "value"), [(3, "2.5", 2.5), (0.5, '"1,234"', 1234)])
def test_a_later_block_may_be_unlike_the_first(table, separator, usual, cell, value):
    rows = f"{usual}{separator}7\n" * 5000
    found = table(f"sep={separator}\n{rows}{cell}{separator}7{separator}\n{rows}")
    assert found[:, 0].tolist() == [usual] * 5000 + [value] + [usual] * 5000
