"""Stored index files keep their answers. How cells are made and searched is free to change."""

import dataclasses

import numpy as np
import pytest

from halfhash import Index
from tests.encoder_c import index_calls
from tests.encoder_c.index_calls import Call, assert_replies
from tests.encoder_c.machines import runner
from tests.encoder_c.test_golden import EVERY_MACHINE, GOLDEN, every_machine
from tests.golden.record_indexes import RADIUS, K
from tests.support.indexes import assert_same

NAMES = "codes", "model", "l2", "cosine"
with np.load(GOLDEN / "indexes.npz") as file:
    ANSWERS = {
        name: {key.split(".")[1]: file[key] for key in file if key.startswith(f"{name}.")}
        for name in NAMES
    }
# The driver's own code ends well below this, in the 256 KB of flash.
FLASH_ADDRESS = 0x3_8000


def near(answers):
    return answers["offsets"], answers["near_distances"], answers["near"]


@pytest.mark.parametrize("name", NAMES)
def test_a_golden_index_opens_whole_and_gives_its_answers(kernel, name):
    index, answers = Index.load(GOLDEN / f"{name}.hhi"), ANSWERS[name]
    index.check()
    assert sorted(index.ids) == sorted(answers["ids"])
    search = index.search if index.model else index.search_codes
    found = search(answers["queries"], K, effort=np.inf)
    assert_same(found, (answers["distances"], answers["nearest"]))
    if "near" in answers:
        assert_same(index.within(answers["codes"], RADIUS), near(answers))


def searches(name):
    """One query a call, which the smallest board has room for."""
    answers = ANSWERS[name]
    yield Call("check", count=len(answers["ids"]))
    for q, query in enumerate(answers["queries"]):
        fields = {"results": (answers["distances"][q], answers["nearest"][q])}
        yield index_calls.search(query[None], K, np.inf, are_codes=name == "codes", **fields)


@every_machine(but="cortex-m0")
def test_every_machine_gives_the_golden_answers(name):
    calls = []
    for each, answers in ANSWERS.items():
        calls += [Call("open", file=(GOLDEN / f"{each}.hhi").read_bytes(), offset=1)]
        calls += searches(each)
        if "near" in answers:
            look_up = index_calls.within(answers["codes"], RADIUS, near(answers))
            calls += [look_up, Call("tables", (RADIUS,)), look_up]
    assert_replies(runner(EVERY_MACHINE[name]), calls)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("board_name", "name"),
    # A search with a decoder needs more than the smaller board's 16 KB of RAM.
    [("cortex-m0", "codes"), ("cortex-m0", "model"), *(("cortex-m55", name) for name in NAMES)],
)
def test_a_board_searches_from_flash(board_name, name):
    board, path = EVERY_MACHINE[board_name], GOLDEN / f"{name}.hhi"
    loader = f"-device loader,file={path},addr={FLASH_ADDRESS + 1},force-raw=on -kernel"
    board = dataclasses.replace(board, emulator=board.emulator.replace("-kernel", loader))
    calls = [Call("open_flash", (FLASH_ADDRESS + 1, path.stat().st_size)), *searches(name)]
    assert_replies(runner(board), calls)
