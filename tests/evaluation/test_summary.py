from dataclasses import replace

import numpy as np

import halfhash
from halfhash.bindings import HalfBits, Spec
from halfhash.evaluation import summary

SPEC = Spec.of(3, HalfBits(np.array([[0, 1], [1, 2], [2, 0]])))


def test_balance_is_counted_on_the_given_rows_and_not_taken_from_the_record():
    model = halfhash.Model._from_spec(replace(SPEC, training={"per_bit": {"balance": [0.5] * 3}}))
    recorded, counted = summary(model), summary(model, [[9, 1, 2], [9, 3, 2], [9, 0, 2], [9, 2, 2]])
    assert (recorded.balance, recorded.stuck_bits) == ((0.5, 0.5, 0.5), ())
    assert (counted.balance, counted.stuck_bits) == ((1, 0.25, 0), (0, 2))


def test_what_a_blob_does_not_record_is_none():
    model = halfhash.Model._from_spec(SPEC)
    facts = summary(model)
    assert (facts.training, facts.model_bytes) == ({}, len(model.to_bytes()))
    assert facts.balance is facts.stuck_bits is facts.n_bits_from_method is None
