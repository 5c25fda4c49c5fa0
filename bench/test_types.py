"""The core alone, for each type: FASTNOISE_TEST_DATA=... pytest bench"""

import os
from itertools import count
from pathlib import Path

import pytest

from bench import noise_corpus
from fastnoise import Noiser
from fastnoise._core.noise import TYPES
from fastnoise.augment.blocks import noise_block
from fastnoise.augment.layout import make_layout
from fastnoise.corpus.blocks import Block, Source


@pytest.fixture(scope="module")
def material():
    data = os.environ.get("FASTNOISE_TEST_DATA") or pytest.skip("set FASTNOISE_TEST_DATA")
    return noise_corpus.news(Path(data)), noise_corpus.lexicon(Path(data))


@pytest.mark.parametrize("types", ["paper", *TYPES])
def test_one_block_of_news(benchmark, material, types):
    lines, lexicon = material
    noiser, layout = Noiser("lv", types, lexicon=lexicon), make_layout(1, 1, clean=False)
    text = memoryview("".join(f"{line}\n" for line in lines).encode())
    # New line numbers give new edits, which the processor's branch predictor has not seen.
    blocks = (Block(start, len(lines), (text,)) for start in count(0, len(lines)))
    noisy = benchmark(lambda: noise_block(noiser, layout, next(blocks), [Source("news")]))
    assert noisy.counts.changed
