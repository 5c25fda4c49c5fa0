"""A failure here calls for a new noise version, never for new digests."""

import json

import pytest

from noise_cases import on_lesser_paths
from noise_grid import DIGESTS, cases, digest

pytestmark = pytest.mark.core
RECORDED = [
    pytest.param(int(file.stem), name, found, id=f"{file.stem} {name}")
    for file in sorted(DIGESTS.glob("*.json"))
    for name, found in json.loads(file.read_text()).items()
]


@pytest.mark.parametrize(("version", "name", "expected"), RECORDED)
def test_a_released_version_keeps_its_bytes_on_every_vector_path(data, version, name, expected):
    def work():
        return digest(data, version, *cases()[name])

    assert {work(), *on_lesser_paths(work)} == {expected}
