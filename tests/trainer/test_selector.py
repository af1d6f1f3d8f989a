import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

from halfhash.trainer._labels.labels import Labels
from halfhash.trainer._selection import jsd_loop
from halfhash.trainer._selection.candidates import AllPairs, PackedBits
from halfhash.trainer._selection.entropy import SHIFT, Cells
from halfhash.trainer._selection.jsd import select_by_jsd
from tests.trainer import literal

ISAS = ["portable", "avx2", "avx512"][: jsd_loop.best_isa() + 1]


def packed(bits):
    return PackedBits(np.packbits(bits, axis=1, bitorder="little"), bits.shape[1])


def choose(bits, y, n_bits, min_cell_share=0):
    rng = np.random.default_rng(0)
    labels = Labels.of(bits, y, None, rng)
    return select_by_jsd(
        packed(bits), labels, n_bits, min_cell_share=min_cell_share, rng=rng, threads=2
    )


def gains_on_every_isa(candidates, cells):
    results = []
    for isa in range(len(ISAS)):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(jsd_loop, "best_isa", lambda isa=isa: isa)
            results.append(candidates.gains(cells.scorer(), 1))
    for result in results[1:]:
        assert np.array_equal(result, results[0])
    return results[0]


@given(
    n_rows=st.sampled_from([2, 3, 15, 16, 17, 63, 255, 256, 700]),
    n_features=st.sampled_from([2, 3, 31, 33, 64, 65, 70]),
    n_classes=st.sampled_from([2, 10, 150]),
    depth=st.integers(0, 6),
    dtype=st.sampled_from(["uint8", "int8", "int16", "float32"]),
    seed=st.integers(0, 1000),
)
def test_every_kernel_and_source_gives_the_gains_of_the_definition(
    n_rows, n_features, n_classes, depth, dtype, seed
):
    rng = np.random.default_rng(seed)
    limits = np.finfo(dtype) if dtype == "float32" else np.iinfo(dtype)
    X = rng.choice(np.array([limits.min, -0.0, 0, 1, 2, limits.max], dtype), (n_rows, n_features))
    y, code = rng.integers(n_classes, size=n_rows), rng.random((n_rows, depth)) < 0.5
    cells = Cells.single(np.arange(n_rows), y)
    for bit in code.T:
        cells = cells.split(bit[cells.rows])
    every = AllPairs(X, 2, allow_int8=True)
    bits = X[:, every.pairs[:, 0]] > X[:, every.pairs[:, 1]]

    gains = gains_on_every_isa(every, cells)

    assert np.array_equal(gains, gains_on_every_isa(AllPairs(X, 2), cells))
    assert np.array_equal(gains, gains_on_every_isa(packed(bits), cells))
    some = [0, -1, *rng.integers(len(gains), size=8)]
    in_bits = gains[some] / 2**SHIFT / np.log(2) / n_rows
    assert in_bits == pytest.approx(literal.gains(code, bits[:, some], y), abs=2e-6)


@pytest.mark.parametrize("size", [*range(2, 18), 254, 255, 256, 257, 511])
@pytest.mark.parametrize("of", ["class", "cell"])
def test_many_sets_of_one_size_with_every_count_of_ones(size, of):
    """Byte counters must survive a set that is all ones, and 300 sets that split alike."""
    n_sets = 300 if size < 18 else 3
    sets, places = np.divmod(np.arange(n_sets * size), size)
    bits = places[:, None] < np.arange(size + 1)
    bits[sets == 0] ^= True
    classes, cells = (sets, 0 * sets) if of == "class" else (places, sets)

    gains = gains_on_every_isa(packed(bits), Cells(np.arange(len(sets)), classes, cells))

    within, overall = (entropy([p, 1 - p]) for p in (bits[:size].mean(0), bits.mean(0)))
    expected = overall - within if of == "class" else within
    assert gains / 2**SHIFT / len(sets) == pytest.approx(expected, abs=2e-6)


@pytest.mark.parametrize("isa", range(len(ISAS)), ids=ISAS)
@pytest.mark.parametrize("n_rows", [0, 1, 4, 255, 256, 700])
@pytest.mark.parametrize("n_features", [3, 256, 257])
def test_every_kernel_and_source_counts_the_ones(isa, n_rows, n_features, monkeypatch):
    """256 features are the most whose ranks fit a byte."""
    monkeypatch.setattr(jsd_loop, "best_isa", lambda: isa)
    rng = np.random.default_rng(0)
    X = rng.integers(300, size=(40, n_features)).astype(np.float32)
    X[:, :2] = -1, 300
    rows = rng.integers(40, size=n_rows)
    every = AllPairs(X, 1, allow_int8=True)
    bits = X[:, every.pairs[:, 0]] > X[:, every.pairs[:, 1]]
    for candidates in (every, packed(bits)):
        ones = candidates.gains(jsd_loop.Counter(rows, isa), 2)
        assert np.array_equal(ones, np.bincount(rows, minlength=40) @ bits)


def test_sums_do_not_overflow_on_many_rows():
    n_rows = 200_000
    y = np.arange(n_rows) // 2
    bits = np.column_stack([y % 2 == 0, np.ones(n_rows, bool)])
    whole = Cells.single(np.arange(n_rows), y)
    fours = Cells(whole.rows, y, y // 2)
    for cells in (whole, fours):
        gains = gains_on_every_isa(packed(bits), cells) / 2**SHIFT
        assert gains.tolist() == [pytest.approx(n_rows * np.log(2), rel=1e-6), 0]


@pytest.mark.parametrize("min_cell_share", [0, 0.05])
@pytest.mark.parametrize("kind", ["few classes", "many classes", "tags", "partly labelled"])
def test_it_picks_what_a_literal_algorithm_1_picks(kind, min_cell_share):
    rng = np.random.default_rng(1)
    bits = rng.random((200, 40)) < rng.uniform(0.2, 0.8, 40)
    if kind == "tags":
        y = rng.random((200, 5)) < 0.3
        rows, classes = np.nonzero(y)
    else:
        y = rng.integers(-(kind == "partly labelled"), 50 if kind == "many classes" else 3, 200)
        rows = np.flatnonzero(y >= 0)
        classes = y[rows]

    selection = choose(bits, y, 20, min_cell_share)

    chosen, bits, greedy = selection.chosen, bits[rows], 0
    for k, candidate in enumerate(chosen):
        gains = literal.gains(bits[:, chosen[:k]], bits, classes, min_cell_share)
        assert gains[candidate] == pytest.approx(gains.max(), abs=1e-12)
        greedy += gains.max() > 1e-12
        expected = literal.jsd(bits[:, chosen[: k + 1]], classes)
        assert selection.jsd[k] == pytest.approx(expected, abs=1e-8)
    assert selection.n_greedy_bits == greedy < 20
    assert len(set(chosen)) == 20
    assert (np.diff(selection.jsd) >= 0).all()


def test_the_bound_is_above_the_bayes_error_and_tight_for_a_coin_toss():
    rng = np.random.default_rng(0)
    bits, y = rng.random((300, 30)) < 0.5, rng.integers(2, size=300)
    selection = choose(bits, y, 12)
    for k, bound in enumerate(selection.bayes_error_bound):
        _, cell = np.unique(bits[:, selection.chosen[: k + 1]], axis=0, return_inverse=True)
        error = np.minimum(np.bincount(cell, y), np.bincount(cell, 1 - y)).sum() / 300
        assert error <= bound + 1e-9
    assert choose(np.array([[0], [0], [1], [1]], bool), [0, 1, 0, 1], 1).bayes_error_bound == [0.5]


def test_the_search_goes_on_after_a_bit_that_gains_nothing():
    bits = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], bool)
    selection = choose(bits, bits[:, 0] ^ bits[:, 1], 2)
    assert (selection.jsd, selection.n_greedy_bits) == ([0, 1], 1)


@pytest.mark.parametrize("n_classes", [1, 2])
def test_later_bits_are_neither_stuck_nor_copies(n_classes):
    fresh = np.random.default_rng(0).random((500, 10)) < 0.5
    bits = np.column_stack(
        [np.zeros((500, 3), bool), np.ones((500, 3), bool), fresh, ~fresh, fresh]
    )
    chosen = choose(bits, fresh[:, 0] * (n_classes - 1), 10).chosen
    assert chosen.min() >= 6
    assert sorted((chosen - 6) % 10) == list(range(10))


def test_later_bits_have_the_most_merit():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=400)
    noise = rng.random((400, 6))[:, np.arange(24) % 6] + rng.random((400, 24))
    bits = np.column_stack([y, noise + y[:, None] * rng.random(24) > 1.2]).astype(bool)
    chosen = choose(bits, y, 12).chosen
    shared = np.array([[mutual_info_score(a, b) for a in bits.T] for b in bits.T])
    overlap = shared / np.maximum(shared.diagonal() - shared, 1e-12)
    assert chosen[0] == 0
    for k in range(1, 12):
        assert chosen[k] == np.argmax(shared[0] / (1 + overlap[chosen[:k]].sum(axis=0)))


def test_more_bits_than_candidates_are_refused():
    with pytest.raises(ValueError, match="4 bits cannot be chosen from 3 candidates"):
        choose(np.eye(3, dtype=bool), [0, 1, 2], 4)
