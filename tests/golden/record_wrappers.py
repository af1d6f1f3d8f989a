"""Write wrappers.json: `python -m tests.golden.record_wrappers`. README.md describes its parts."""

import base64
import hashlib
import json
import warnings
from pathlib import Path

import numpy as np
import PIL.Image

import halfhash

FOLDER = Path(__file__).parent
PIXEL_BYTES = dict(grey=1, rgb=3, bgr=3, rgba=4, bgra=4, yuyv=2, rgb565le=2, rgb565be=2)  # noqa: C408
CAMERA = [[500, 0, 199.5], [0, 500, 119.5], [0, 0, 1]]
FRAME = np.asarray(PIL.Image.open(FOLDER / "frame.png"))


def flat(values):
    """float32 values get the fewest digits that identify them."""
    values = np.ravel(values)
    if values.dtype.kind != "f":
        return values.tolist()
    return [float(str(value)) for value in values.astype(np.float32)]


def ids_as_text(ids):
    return [str(id_) for id_ in flat(ids)]


def view(format_="grey", rotation=0, width=None):
    """A description of an image in the frame's bytes, and that image as Python takes it."""
    size = PIXEL_BYTES[format_]
    width = width or FRAME.shape[1] // size - 3
    pixels = FRAME[:, : width * size].reshape(len(FRAME), width, size)
    if format_.startswith("rgb565"):
        word = pixels.copy().view("<u2" if format_.endswith("le") else ">u2")
        bits = np.array([5, 6, 5])
        short = word >> [11, 5, 0] & (1 << bits) - 1
        pixels = (short << 8 - bits | short >> 2 * bits - 8).astype(np.uint8)
    pixels = pixels[..., 0] if size < 3 and pixels.shape[2] < 3 else pixels[..., :3]
    pixels = pixels[..., ::-1] if format_.startswith("bgr") else pixels
    described = {"format": format_, "width": width, "height": len(FRAME), "stride": FRAME.shape[1]}
    return described | {"rotation": rotation}, np.rot90(pixels, -rotation // 90)


def encodings():
    with np.load(FOLDER / "vectors.npz") as vectors:
        for name in "half", "mixed":
            model = halfhash.load(FOLDER / f"{name}.hhm")
            for type_ in "uint8", "int8", "int16", "float32":
                rows = vectors[f"{name}.{type_}.rows"][:5]
                yield {
                    "model": f"{name}.hhm",
                    "fingerprint": f"{model.fingerprint:016x}",
                    "type": type_,
                    "rows": flat(rows),
                    "codes": model.encode(rows).tobytes().hex(),
                }


def extractions(model):
    turned = [("grey", 90), ("grey", 180), ("grey", 270), ("rgba", 90), ("yuyv", 270)]
    for image, pixels in (view(*case) for case in [*((f, 0) for f in PIXEL_BYTES), *turned]):
        found = halfhash.extract(pixels, model, n_keypoints=12)
        yield {
            "image": image,
            "n_keypoints": 12,
            "keypoints": flat(np.c_[found.points, found.sizes, found.angles, found.strengths]),
            "codes": found.codes.tobytes().hex(),
        }


def matching(model):
    a, b = (halfhash.extract(view(rotation=turn)[1], model, 40).codes for turn in (0, 90))

    def hits(**rules):
        return flat(np.c_[halfhash.match(a, b, **rules, return_distances=True)])

    distances, nearest = halfhash.knn(a, b, 2)
    rules = {"ratio": 0.95, "mutual": False, "max_distance": int(np.median(distances[:, 0]))}
    return {
        "queries": a.tobytes().hex(),
        "database": b.tobytes().hex(),
        "two_nearest": flat(np.c_[np.arange(len(a)).repeat(2), nearest.ravel(), distances.ravel()]),
        "default": hits(),
        "ruled": rules | {"hits": hits(**rules)},
    }


def neighbours(offsets, distances, ids):
    return {"offsets": flat(offsets), "distances": flat(distances), "ids": ids_as_text(ids)}


def found_in(distances, ids):
    held = ids != -1
    return neighbours(np.r_[0, held.sum(axis=1).cumsum()], distances[held], ids[held])


def searches():
    with np.load(FOLDER / "indexes.npz") as saved:
        for name in "codes", "model", "cosine":
            index, queries = (
                halfhash.Index.load(FOLDER / f"{name}.hhi"),
                saved[f"{name}.queries"][:3],
            )
            search = index.search if index.model else index.search_codes
            codes = index.model.encode(queries) if index.model else queries
            allowed = index.ids[:2]
            yield {
                "index": f"{name}.hhi",
                "count": len(index),
                "rows": flat(queries) if index.model else None,
                "codes": codes.tobytes().hex(),
                "k": 4,
                "nearest": found_in(*search(queries, 4)),
                "allowed": ids_as_text(allowed),
                "nearest_allowed": found_in(*search(queries, 4, allowed=allowed)),
                "radius": 3,
                "within": neighbours(*index.within(codes, 3)),
            }


def changed_index():
    with np.load(FOLDER / "vectors.npz") as vectors:
        rows = vectors["half.float32.rows"][:4]
    index = halfhash.Index(halfhash.load(FOLDER / "half.hhm"))
    ids = index.add(rows, [7, -5, 2**62 + 1, 8])
    index.remove(ids[:1])
    return {
        "model": "half.hhm",
        "rows": flat(rows),
        "ids": ids_as_text(ids),
        "removed": ids_as_text(ids[:1]),
        "sha256": hashlib.sha256(index.to_bytes()).hexdigest(),
    }


def sightings(gallery):
    for image, pixels in (view(rotation=turn, width=FRAME.shape[1]) for turn in (0, 90)):
        seen = []
        for one in gallery.find(pixels):
            rotation, translation = one.pose(CAMERA, 0.5)
            numbers = {"corners": one.corners, "homography": one.homography}
            numbers |= {"rotation": rotation, "translation": translation}
            picture = {"name": one.name, "width": one.size[0], "height": one.size[1]}
            seen.append(picture | {key: flat(value) for key, value in numbers.items()})
        yield {"image": image, "camera": flat(CAMERA), "real_width": 0.5, "sightings": seen}


def changed_gallery():
    gallery, (image, pixels) = halfhash.Gallery.load(FOLDER / "pictures.hhg"), view(width=200)
    name = 'a "name" with \0, \\, </b> and \N{FRAME WITH PICTURE}'
    with warnings.catch_warnings(action="ignore"):
        gallery.add(name, pixels)
    gallery.remove("other 3")
    return {
        "added": name,
        "image": image,
        "removed": "other 3",
        "names": gallery.names,
        "sha256": hashlib.sha256(gallery.to_bytes()).hexdigest(),
    }


def record():
    model = halfhash.load(FOLDER / "pixels.hhm")
    return {
        "encode": list(encodings()),
        "extract": list(extractions(model)),
        "match": matching(model),
        "search": list(searches()),
        "changed_index": changed_index(),
        "find": list(sightings(halfhash.Gallery.load(FOLDER / "pictures.hhg"))),
        "changed_gallery": changed_gallery(),
        "frame": base64.b64encode(FRAME).decode(),
    }


if __name__ == "__main__":
    lines = (f"{json.dumps(key)}: {json.dumps(part)}" for key, part in record().items())
    (FOLDER / "wrappers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
