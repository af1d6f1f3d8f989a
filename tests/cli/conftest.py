from types import SimpleNamespace

import numpy as np
import pytest

import halfhash
from halfhash.cli import main
from halfhash.data import Sample, load_sample
from halfhash.evaluation import _frame_time, _timing
from tests.support.models import half_model


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Run a command in the test's own folder. `status` is the exit status that it must give."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")

    def call(*words, status=0):
        with pytest.raises(SystemExit) as end:
            main([str(word) for word in words])
        out, err = capsys.readouterr()
        assert end.value.code == status, err
        return SimpleNamespace(out=out, err=err)

    return call


@pytest.fixture(autouse=True)
def _brief_timing(monkeypatch):
    """No test checks a measured time, so a few short samples are enough."""
    monkeypatch.setattr(_timing, "_SAMPLES", 3)
    monkeypatch.setattr(_timing, "_SAMPLE_SECONDS", 1e-5)
    monkeypatch.setattr(_frame_time, "_ROUNDS", 1)
    monkeypatch.setattr(_frame_time, "_TURN_SECONDS", 1e-9)


@pytest.fixture(scope="session")
def _trained():
    random = np.random.default_rng(0)
    y = np.arange(300) % 20
    X = (random.integers(0, 150, (20, 24))[y] + random.integers(0, 100, (300, 24))).astype("u1")
    return X, y, halfhash.train(X, y, method="rhalf-jsd", n_bits=12, random_state=0)


@pytest.fixture
def given(tmp_path, _trained):
    """X.npy, y.npy and model.hhm in the test's folder: 20 noisy classes of 24 features."""
    X, y, model = _trained
    np.save(tmp_path / "X.npy", X)
    np.save(tmp_path / "y.npy", y)
    model.save(tmp_path / "model.hhm")
    return SimpleNamespace(X=X.copy(), y=y.copy(), model=model)


@pytest.fixture(scope="session")
def _small_sample():
    sample = load_sample()
    return Sample(**{name: rows[sample.tracks % 50 == 0] for name, rows in vars(sample).items()})


@pytest.fixture
def quick_demo(monkeypatch, _small_sample):
    """Skip the demo's training and score few rows, for tests of its files and keys.

    test_demo.py runs it in full.
    """
    monkeypatch.setattr("halfhash.trainer.train", lambda *_, **__: half_model(128, 8))
    monkeypatch.setattr("halfhash.cli._demo.load_sample", lambda: _small_sample)
