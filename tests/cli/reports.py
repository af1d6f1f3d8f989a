"""A report as the timing harness prints it, with made-up costs."""

import json


def report(**changes):
    costs = {"batch": 40, "single": 50, "projection": 1000, "match": 2.5}
    kernel = {job: {"median": median, "spread": median / 10} for job, median in costs.items()}
    fields = {
        "halfhash_harness": 1,
        "fingerprint": "0x0000000000000001",
        "n_features": 128,
        "n_bits": 256,
        "dtype": "uint8",
        "n_rows": 32,
        "n_codes": 64,
        "unit": "ns",
        "correct": True,
        "kernels": [{"name": "neon", "search_kernel": "neon"} | kernel],
    }
    return json.dumps(fields | changes, indent=1)


def report_with_a_frame():
    """By chance, the run that also encodes was quicker than the one before."""
    ends = {"pyramid": 1000, "detect": 3000, "select": 3500, "describe": 8100, "encode": 8000}
    fields = json.loads(report(frame={"width": 320, "height": 240, "n_keypoints": 300}))
    for stage, median in ends.items():
        fields["kernels"][0][f"until_{stage}"] = {"median": median, "spread": 400}
    return json.dumps(fields)
