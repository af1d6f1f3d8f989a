"""A package's NAME_MEMORY_SIZE, as each machine's compiler reads it, against the runtime there."""

import functools
import itertools
import re

import numpy as np
import pytest

from halfhash.export import amalgamate
from tests.encoder_c.machines import BUILDS, MACHINES, Encode, Machine, params, runner
from tests.support import program, run
from tests.support.models import MAKERS

# Each is just past a step of some table's padding, or at the limit of a kernel.
SHAPES = [(1, 8), (17, 129), (256, 1000), (257, 65)]
EVERY_BUILD = MACHINES | {"half-only": Machine("half-only", "scalar")}


@functools.cache
def packages(half_only):
    """Models, and their headers as one text."""
    kinds = ["half"] if half_only else MAKERS
    models = [MAKERS[kind](*shape) for kind, shape in itertools.product(kinds, SHAPES)]
    headers = (
        amalgamate(model, f"m{i}", every_kind=not half_only)[f"m{i}.h"]
        for i, model in enumerate(models)
    )
    return models, b"".join(headers)


@pytest.mark.parametrize("name", params(EVERY_BUILD))
def test_the_stated_memory_is_enough(name, tmp_path):
    machine = EVERY_BUILD[name]
    models, headers = packages(name == "half-only")
    sizes = "".join(f"\nstated M{i}_MEMORY_SIZE" for i in range(len(models)))
    (tmp_path / "headers.c").write_bytes(headers + sizes.encode())
    text = BUILDS[machine.build].compile("-w", "-E", "-P", tmp_path / "headers.c").decode()
    stated = re.findall(r"^stated (.*)", text, re.MULTILINE)
    requests = [Encode(m.to_bytes(), np.zeros((0, m.n_features), np.uint8)) for m in models]
    replies = runner(machine)(requests)
    assert [reply.status for reply in replies] == [0] * len(models)
    assert all(reply.memory_size for reply in replies)
    checks = "".join(
        f"#if {reply.memory_size} > {size}\n#error Model {i} needs more.\n#endif\n"
        for i, (reply, size) in enumerate(zip(replies, stated, strict=True))
    )
    run(program("gcc"), "-E", "-xc", "-", input=checks.encode())
