"""Run a suite in a pytest session of its own, and read its results back."""

import json
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

# Seconds for each item of the work, such as a row, by case and contender.
Times = dict[tuple[str, str], float]


class Suite(NamedTuple):
    times: Times
    megabytes: dict[tuple[str, str], int]  # Peak memory, where the suite measures it.
    blas: dict[str, str]  # The BLAS kernel of each peer.


def three_passes(name: str, data: Path, select: str = "", best: bool = True) -> Suite:
    """Run the tests of test_NAME.py that the `pytest -k` expression selects, three times.

    A shared machine changes speed for seconds at a time, so short calls are compared by their
    best times. Long ones give the median.
    """
    runs = [_run(name, data, select) for _ in range(3)]
    pick = min if best else median
    return runs[0]._replace(times={k: pick(run.times[k] for run in runs) for k in runs[0].times})


def _run(name: str, data: Path, select: str) -> Suite:
    command = [sys.executable, "-m", "pytest", str(Path(__file__).with_name(f"test_{name}.py"))]
    command += ["-q", "-k", select, "--benchmark-quiet", f"--data={data}"]
    with TemporaryDirectory() as folder:
        output = Path(folder, "times.json")
        subprocess.run([*command, f"--benchmark-json={output}"], check=True)
        report: dict[str, Any] = json.loads(output.read_bytes())
    suite = Suite({}, {}, report["machine_info"]["blas"])
    for entry in report["benchmarks"]:
        key, extra = (entry["group"], entry["name"]), entry["extra_info"]
        suite.times[key] = entry["stats"]["min"] / extra["items"]
        if "peak_mb" in extra:
            suite.megabytes[key] = extra["peak_mb"]
    return suite
