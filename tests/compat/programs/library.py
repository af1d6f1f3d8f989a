"""A user's program, written against release 1."""

from pathlib import Path

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import halfhash
from halfhash.data import read, write_codes
from halfhash.evaluation import retrieval, summary, true_neighbors
from halfhash.export import write
from halfhash.trainer import ITQ, JSD

grid = np.arange(24 * 128).reshape(24, 128)
a = (grid**3 % 251).astype(np.uint8)
b = ((a + grid**2 % 61)[::-1] // 2).astype(np.uint8)
labels = np.arange(24) % 4

for name in ("sift-64", "sift-128", "sift-256"):
    model = halfhash.load(name)
    print(name, model.n_features, model.n_bits, model.n_bytes, hex(model.fingerprint))
    for dtype in (np.uint8, np.int8, np.int16, np.float32, np.float64):
        print(dtype.__name__, model.encode(a[1].astype(dtype)).tobytes().hex())

model = halfhash.load("sift-256").truncate(100)
model.save("cut.hhm")
model = halfhash.Model.from_bytes(Path("cut.hhm").read_bytes())
database = model.encode(a)
queries = model.encode(b[:4], out=np.empty((4, model.n_bytes), np.uint8), n_jobs=2)
print("truncated", hex(model.fingerprint), queries.tobytes().hex())

for search, arrays in {
    "knn": halfhash.knn(queries, database, k=3),
    "knn past the end": halfhash.knn(queries[:1], database[:1], 2, n_jobs=1),
    "within": halfhash.within(queries, database, radius=42),
    "match": [halfhash.match(queries, database)],
    "match all": halfhash.match(queries, database, None, False, return_distances=True),
    "true neighbours": [true_neighbors(a, b[:4], 2)],
}.items():
    for array in arrays:
        print(search, array.dtype, array.tolist())

write_codes(model, a[:2], "codes.hex")
print("written", read("codes.hex").tolist())
write(model, "cut.bin", to="blob")
print("blob", hex(halfhash.load("cut.bin").fingerprint))

scores = retrieval(model, a, b, database_labels=labels, query_labels=labels, k=(1, 10))
print("retrieval", f"{scores.mean_average_precision:.9f} {scores.recall_at[10]:.9f}")

# Training sums floats, so its bits may depend on the CPU. Only sizes and records are printed.
facts = summary(halfhash.train(a, labels, "rhalf-jsd", 12, random_state=1, n_candidates=200), a)
print("trained", facts.n_bits, facts.training["method"], [kind.name for kind in facts.kinds])
pipeline = make_pipeline(StandardScaler(), JSD(ITQ(n_bits=6, n_iter=2), n_candidates=20))
bits = pipeline.fit_transform(a, labels)
print("pipeline", bits.shape, bits.dtype, pipeline[-1].model_.n_bits)

for bad in (a[:, :100], np.full((1, 128), np.nan)):
    try:
        model.encode(bad)
    except ValueError:
        print("refused", bad.shape)
