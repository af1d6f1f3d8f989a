"""What holds for every method in the registry."""

import doctest
import pickle
import re
import signal
import threading
from contextlib import contextmanager, nullcontext

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from sklearn.utils.validation import check_is_fitted

import halfhash
from halfhash._progress import shown_by
from halfhash.trainer import METHODS, configure
from tests.trainer.quick import X, Y, quick_parameters, train

every_method = pytest.mark.parametrize("method", METHODS)
choosing_methods = pytest.mark.parametrize("method", ["half-rank", "rhalf-jsd"])


@pytest.mark.slow
@every_method
@pytest.mark.filterwarnings("ignore:.*bits are stuck")
def test_it_passes_the_checks_of_scikit_learn(method):
    estimator_checks.check_estimator(
        configure(method, 2, 0, None, quick_parameters(method)), on_skip=None
    )


@pytest.mark.parametrize("method", ["half-rank", "itq-jsd", "bsh"])
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_global_output_transform_pandas,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
    ],
)
@pytest.mark.filterwarnings("ignore:.*(bits are stuck|feature names)")
def test_it_passes_the_checks_of_data_frames_that_check_estimator_leaves_out(method, check):
    check(method, configure(method, 2, 0, None, quick_parameters(method)))


@every_method
def test_a_fit_that_fails_leaves_the_estimator_as_it_was(method):
    fitted = configure(method, 9, 0, None, quick_parameters(method)).fit(X, Y)
    fresh, before = clone(fitted), pickle.dumps(fitted)
    for hasher in (fitted, fresh):
        with pytest.raises(ValueError, match="Row 0 "):
            hasher.fit(pd.DataFrame(np.full((300, 9), np.nan)).add_prefix("x"), Y)
    assert np.array_equal(fitted.transform(X), pickle.loads(before).transform(X))
    with pytest.raises(NotFittedError):
        check_is_fitted(fresh)


@every_method
def test_only_the_documented_attributes_are_public(method):
    hasher = configure(method, 9, 0, None, quick_parameters(method)).fit(X, Y)
    public = {name for name in vars(hasher) if not name.startswith("_")} - {"n_features_in_"}
    assert public == set(re.findall(r"^ *(\w+) : ", type(hasher).__doc__, re.MULTILINE))


def test_a_users_subclass_keeps_its_docstring():
    text = "Mine.\n\nParameters\n----------\nn_bits : int\n"
    assert type("Mine", (halfhash.trainer.LSH,), {"__doc__": text}).__doc__ == text


@every_method
def test_a_pickle_names_no_private_module(method):
    fitted = configure(method, 9, 0, None, quick_parameters(method)).fit(X, Y)
    assert set(re.findall(rb"halfhash[.\w]*", pickle.dumps(fitted))) == {
        b"halfhash",
        b"halfhash.trainer",
    }


def test_the_package_exports_the_class_of_every_method_and_no_other():
    classes = {type(make()).__name__ for make in METHODS.values()}
    assert set(halfhash.trainer.__all__) == classes | {"train"}


@every_method
def test_the_example_in_its_docstring_holds(method):
    cls = type(METHODS[method]())
    names = {"np": np, cls.__name__: cls}
    example = doctest.DocTestParser().get_doctest(cls.__doc__, names, method, None, None)
    results = doctest.DocTestRunner(verbose=False).run(example)
    assert results.attempted
    assert not results.failed


@every_method
@pytest.mark.parametrize("y", [Y, None], ids=["labels", "none"])
def test_a_seed_gives_the_same_bytes_on_any_number_of_threads(method, y):
    one, three = (train(X, y, method, 33, 7, n_jobs=n).to_bytes() for n in (1, 3))
    assert one == three


@every_method
@pytest.mark.parametrize("seed", [None, np.random.RandomState(0), np.random.default_rng(0)])
def test_the_record_is_enough_to_repeat_the_training(method, seed):
    model = train(X, None, method, np.int64(9), seed)
    record = model._spec.training
    assert (record["n_rows"], model._spec.value_range) == (300, (X.min(), X.max()))
    again = halfhash.train(X, None, record["method"], **record["parameters"])
    assert again.to_bytes() == model.to_bytes()


@every_method
def test_it_works_in_a_pipeline(method):
    hasher = configure(method, 33, 0, None, quick_parameters(method))
    assert make_pipeline(hasher, LogisticRegression()).fit(X, Y).score(X, Y) > 0.8
    bits = hasher.transform(X)
    assert bits.shape == (300, len(hasher.get_feature_names_out())) == (300, 33)
    assert np.array_equal(np.packbits(bits, axis=1, bitorder="little"), hasher.model_.encode(X))


@every_method
def test_the_type_and_layout_of_the_rows_do_not_matter(method):
    expected = train(X, Y, method, 16).fingerprint
    for rows in (X.astype(">f8"), X.astype("f2"), X.tolist(), pd.DataFrame(X), X.T.copy().T):
        assert train(rows, Y, method, 16).fingerprint == expected


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e300])
def test_a_row_that_is_not_finite_is_named(value):
    rows = X.astype(float)
    rows[17, 3] = value
    with pytest.raises(ValueError, match="Row 17 "):
        halfhash.train(rows, Y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "rhalf_jsd"}, "Did you mean 'rhalf-jsd'"),
        ({"method": None}, "Choose from: .*rhalf"),
        ({"n_cluster": 3}, "no parameter 'n_cluster'. Did you mean 'n_clusters'"),
        ({"n_bits": 0}, "from 1 to 4,096"),
        ({"n_bits": 4097}, "from 1 to 4,096"),
        ({"n_jobs": 0}, "n_jobs is 0"),
        ({"random_state": -1}, "random_state is -1"),
        ({"method": "ksh", "n_anchors": np.inf}, "n_anchors is inf"),
        ({"method": "bsh", "order": "ARD"}, "Give 'rank', 'ard' or 'none'"),
        ({"n_clusters": "many"}, "n_clusters is 'many'"),
        ({"n_candidates": 100}, "n_candidates is 100. Give a whole number of 128 or more"),
        ({"min_cell_share": 2}, "from 0 to 1"),
        ({"X": np.zeros((300, 65_536), np.uint8)}, "65,535"),
        ({"X": X[0]}, "1-D"),
        ({"X": X[:0]}, "no rows"),
        ({"X": None}, "no rows"),
        ({"X": np.ma.masked_less(X, 50)}, "masked"),
    ],
)
def test_a_mistake_is_refused_with_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        halfhash.train(**{"X": X, "y": Y, "method": "rhalf-jsd"} | options)


@choosing_methods
def test_progress_reaches_its_total(method):
    left = {}

    @contextmanager
    def display(description, total):
        steps = []
        yield steps.append
        left[description] = total - sum(steps)

    with shown_by(display):
        halfhash.train(X, None, method, 40)
    assert left == {"Clustering": 0, "Choosing bits": 0}


@choosing_methods
def test_ctrl_c_stops_the_training_and_its_threads(method):
    steps, threads = [], set(threading.enumerate())

    def advance(count):
        steps.append(count)
        if len(steps) == 3:
            signal.raise_signal(signal.SIGINT)

    rows = np.random.default_rng(0).integers(256, size=(3000, 512), dtype=np.uint8)
    # A shell starts a background job with this signal ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with shown_by(lambda *_: nullcontext(advance)), pytest.raises(KeyboardInterrupt):
            halfhash.train(rows, np.arange(3000) % 10, method, 4096, n_jobs=2)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert len(steps) == 3
    assert set(threading.enumerate()) <= threads
