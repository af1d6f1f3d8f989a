"""A package's NAME_MEMORY_SIZE, as each machine's compiler reads it, against the runtime there."""

import functools
import itertools
import re

import numpy as np
import pytest

from halfhash.export._amalgamation import amalgamate
from tests.encoder_c.machines import BUILDS, MACHINES, Encode, Machine, runner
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


@pytest.mark.parametrize("name", EVERY_BUILD)
def test_the_stated_memory_is_enough(name, builds, tmp_path):
    machine = EVERY_BUILD[name]
    models, headers = packages(name == "half-only")
    (tmp_path / "headers.c").write_bytes(headers)
    macros = BUILDS[machine.build].compile("-w", "-E", "-dM", tmp_path / "headers.c").decode()
    stated = dict(re.findall(r"#define M(\d+)_MEMORY_SIZE (\d+)", macros))
    requests = [Encode(m.to_bytes(), np.zeros((0, m.n_features), np.uint8)) for m in models]
    for i, reply in enumerate(runner(machine, builds)(requests)):
        assert reply.status == 0
        assert 0 < reply.memory_size <= int(stated[str(i)]), models[i]
