"""Once a noise version is released, a failure here calls for the next, with its own digests."""

import json

import pytest

from noise_cases import on_lesser_paths
from noise_grid import DIGESTS, cases, digest

pytestmark = pytest.mark.core


@pytest.mark.slow
@pytest.mark.parametrize(("name", "expected"), json.loads(DIGESTS.read_text()).items())
def test_the_noise_keeps_its_bytes_on_every_vector_path(data, name, expected):
    def work():
        return digest(data, *cases()[name])

    assert {work(), *on_lesser_paths(work)} == {expected}
