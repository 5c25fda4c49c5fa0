"""The core alone, for each type: FASTNOISE_TEST_DATA=... pytest bench"""

import os
from itertools import cycle
from pathlib import Path

import pytest

from bench import corpus
from fastnoise import Lexicon, Noiser
from fastnoise._core.noise import TYPES
from fastnoise.augment.blocks import noise_block
from fastnoise.augment.layout import make_layout
from fastnoise.corpus.io.blocks import Source, read_blocks


@pytest.fixture(scope="module")
def material(tmp_path_factory):
    data = os.environ.get("FASTNOISE_TEST_DATA") or pytest.skip("set FASTNOISE_TEST_DATA")
    source, _ = corpus.write(Path(data), 1_000_000, tmp_path_factory.mktemp("corpus") / "corpus")
    return list(read_blocks([Source(source)])), Lexicon.count(source, "lv")


@pytest.mark.parametrize("types", ["paper", *TYPES])
def test_one_block(benchmark, material, types):
    blocks, lexicon = cycle(material[0]), material[1]
    noiser, layout = Noiser("lv", types, lexicon=lexicon), make_layout(1, 1, clean=False)
    noisy = benchmark(lambda: noise_block(noiser, layout, next(blocks), [Source("corpus")]))
    assert noisy.counts.changed
