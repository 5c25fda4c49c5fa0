"""The core alone, for each type: FASTNOISE_TEST_DATA=... pytest bench"""

import os
from itertools import cycle
from pathlib import Path

import pytest

from bench import corpus
from fastnoise import Lexicon, Noiser
from fastnoise.augment.loop import noise_batch
from fastnoise.corpus import Options, open_corpus
from fastnoise.noise.languages import load_language
from fastnoise.noise.types import supported_types


@pytest.fixture(scope="module")
def material(tmp_path_factory):
    data = os.environ.get("FASTNOISE_TEST_DATA") or pytest.skip("set FASTNOISE_TEST_DATA")
    source, _ = corpus.write(Path(data), 1_000_000, tmp_path_factory.mktemp("corpus") / "corpus")
    return list(open_corpus(source, Options()).batches()), Lexicon.count(source, "lv")


@pytest.mark.parametrize("types", ["paper", *supported_types(load_language("lv"))])
def test_one_block(benchmark, material, types):
    blocks, lexicon = cycle(material[0]), material[1]
    noiser = Noiser("lv", types, lexicon=lexicon)
    noisy = benchmark(lambda: noise_batch(noiser, next(blocks), False, range(1)))
    assert noisy.counts.changed
