"""Traits of ordinary business files that must not mislead."""

import io

import numpy as np
import pytest

from dimlens.core.base import unwatched
from dimlens.core.cluster import kmeans
from dimlens.core.reading.formats.text.decoding import Decoded


def suggested(*parts):
    values = np.hstack(parts)
    return kmeans.sweep((values - values.mean(0)) / values.std(0), kmeans.KmeansOptions(), 0, unwatched).suggested


def test_a_few_flags_among_measurements_are_not_dozens_of_clusters():
    random = np.random.default_rng(0)
    assert suggested(random.random((1_000, 6)) < [0.5, 0.2, 0.5, 0.3, 0.9, 0.6], random.random((1_000, 2))) <= 10


def test_many_groups_in_yes_no_answers_are_still_found():
    random = np.random.default_rng(0)
    answers = (random.random((14, 40)) < 0.5)[np.arange(420) % 14] ^ (random.random((420, 40)) < 0.04)
    assert suggested(answers, random.random((420, 1))) == 14


@pytest.mark.parametrize(("cell", "garbled"), [("caf\ufffd".encode(), False), ("café".encode("cp1252"), True)])
def test_a_replacement_character_that_the_file_holds_is_no_fault_of_the_encoding(cell, garbled):
    assert Decoded(io.BytesIO(b"name,x\n" + cell + b",1\n"), "utf-8").garbled == garbled
