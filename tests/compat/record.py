"""Record the installed release: `python -m tests.compat.record NEW_FOLDER`.

Run it from a checkout of that release, since the C program is built from the checkout's sources.
"""

import contextlib
import json
import pickle
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
from sklearn.base import clone

import halfhash
from halfhash import evaluation, export, trainer
from tests.compat.runners import RUNNERS
from tests.compat.values import LABELS, ROWS, public_values

# Not the defaults, so that a parameter lost in loading shows. They also keep the pickles small.
PARAMETERS = {"n_bits": 6, "n_anchors": 8, "n_candidates": 50, "n_iter": 3, "random_state": 1}


def estimators():
    for name in sorted(set(trainer.__all__) - {"train"}):
        method = getattr(trainer, name)
        estimator = method(trainer.ITQ(n_iter=2)) if name == "JSD" else method()
        estimator.set_params(**{k: v for k, v in PARAMETERS.items() if k in estimator.get_params()})
        yield f"{name}-unfitted", estimator
        yield f"{name}-fitted", clone(estimator).fit(ROWS, LABELS)


def results():
    model, sift = halfhash.train(ROWS, LABELS, "itq-jsd", 6), halfhash.load("sift-64")
    noise = np.random.default_rng(0).integers(0, 256, (12, 12), np.uint8)
    scene = cv2.resize(noise, (56, 56), interpolation=cv2.INTER_CUBIC)
    Path("scene").mkdir()
    cv2.imwrite("scene/img1.png", scene[:48, :48])
    cv2.imwrite("scene/img2.png", scene[4:52, 4:52])
    np.savetxt("scene/H1to2p", [[1, 0, -4], [0, 1, -4], [0, 0, 1]])
    np.save("rows.npy", ROWS[:8])
    sequences = evaluation.read_sequences("scene")
    labels = {"database_labels": LABELS, "query_labels": LABELS[:9]}
    return {
        "Model": model,
        "Summary": evaluation.summary(model, ROWS),
        "Retrieval": evaluation.retrieval(model, ROWS, ROWS[:9], **labels),
        "Matching": evaluation.matching(sift, sequences),
        "Sequences": sequences,
        "Matches-photos": evaluation.match_files(sift, "scene/img1.png", "scene/img2.png"),
        "Matches-rows": evaluation.match_files(model, "rows.npy", "rows.npy"),
        "CodingTime": evaluation.coding_time(model, ROWS),
        "DeviceReport": evaluation.count_instructions(sift, "cortex-m4"),
        "Build": export.build(sift, "firmware", "cortex-m4"),
    }


def in_empty_folder(function):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        return function()


def write_json(path, entries):
    """One entry a line."""
    if isinstance(entries, dict):
        lines, ends = [f"{json.dumps(k)}: {json.dumps(v)}" for k, v in entries.items()], "{}"
    else:
        lines, ends = map(json.dumps, entries), "[]"
    path.write_text("\n".join([ends[0], ",\n".join(lines), ends[1], ""]))


def record(folder):
    folder.mkdir()
    (folder / "pickles").mkdir()
    (folder / "outputs").mkdir()
    objects = dict(estimators()) | in_empty_folder(results)
    for name, value in objects.items():
        (folder / "pickles" / f"{name}.pickle").write_bytes(pickle.dumps(value))
    write_json(folder / "pickles.json", public_values(objects))
    for name, runner in RUNNERS.items():
        write_json(folder / "outputs" / f"{name}.json", in_empty_folder(runner))


if __name__ == "__main__":
    record(Path(sys.argv[1]))
