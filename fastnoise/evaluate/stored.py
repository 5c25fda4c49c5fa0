"""Reading a results.json of any release, and the part of it that a later gate needs."""

import base64
import os
import re
import zlib
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from fastnoise.corpus.io.source import Path as FilePath
from fastnoise.errors import DataError, check_format
from fastnoise.evaluate.scoring.counts import Noise, SentenceCounts
from fastnoise.metrics.bootstrap import Score

FORMAT = 1
NAME = "results.json"
_MOST_BYTES = 4 << 30


class _Figure(msgspec.Struct):
    system: str
    noise: str
    metric: str
    value: float | None = None
    low: float | None = None
    high: float | None = None


class _Resampled(msgspec.Struct):
    system: str
    noise: str
    metric: str
    values: str


class _Example(msgspec.Struct):
    source: str


class _Array(msgspec.Struct):
    shape: list[int]
    data: str


class _BySentence(msgspec.Struct):
    noises: list[Noise]
    hashes: dict[str, _Array]
    counts: dict[str, dict[str, _Array]]


class _Gate(msgspec.Struct):
    passed: bool


class _Versioned(msgspec.Struct):
    format: int


class Stored(msgspec.Struct, dict=True):
    """`by_sentence` is missing from the files of 4b4fc8d and before, which had `resampled`."""

    systems: list[str]
    types: list[str]
    real: list[str]
    sentences: int
    signatures: dict[str, str]
    scores: list[_Figure]
    examples: list[_Example] = []
    resampled: list[_Resampled] = []
    by_sentence: _BySentence | None = None
    gate: _Gate | None = None
    source_lang: str | None = None
    target_lang: str | None = None
    own_metrics: dict[str, bool] = {}
    path: str = ""

    @classmethod
    def load(cls, path: FilePath) -> "Stored":
        """Read a results.json, or the one in a folder."""
        path = os.path.join(path, NAME) if os.path.isdir(path) else os.fspath(path)
        try:
            text = Path(path).read_text("utf-8-sig")
            check_format(msgspec.json.decode(text, type=_Versioned).format, FORMAT, path)
            stored = msgspec.json.decode(text, type=cls)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise DataError(f"this is not a {NAME} of evaluate ({error}).", path) from error
        stored.path = path
        return stored

    def figures(self) -> dict[tuple[str, str, str], Score]:
        """Return the figures that are defined, by system, noise and metric."""
        return {
            (it.system, it.noise, it.metric): Score(it.value, it.low, it.high)
            for it in self.scores
            if it.value is not None and it.low is not None and it.high is not None
        }

    def counts(self) -> SentenceCounts | None:
        if not (stored := self.by_sentence):
            return None
        try:
            hashes = {name: _unpack(it, "<u8") for name, it in stored.hashes.items()}
            counts = {
                system: {name: _unpack(it, "<f4").astype(np.float64) for name, it in own.items()}
                for system, own in stored.counts.items()
            }
        except (ValueError, zlib.error) as error:
            raise DataError(f"its counts by sentence are damaged ({error}).", self.path) from None
        return SentenceCounts(stored.noises, hashes, counts, 0, 0)


def by_sentence(counts: SentenceCounts) -> Any:
    """Return the counts as JSON values."""
    hashes = {name: _pack(each, "<u8") for name, each in counts.hashes.items()}
    packed = {
        system: {name: _pack(each, "<f4") for name, each in own.items()}
        for system, own in counts.counts.items()
    }
    return msgspec.to_builtins(_BySentence(list(counts.noises), hashes, packed))


def signature_fields(signature: str) -> dict[str, str]:
    return dict(re.findall(r"([^|:]+):([^|]*)", signature))


def _pack(array: Any, dtype: str) -> _Array:
    """All first bytes of the numbers come first, then all second bytes, which compresses well."""
    planes = np.ascontiguousarray(array, dtype).view(np.uint8).reshape(array.size, -1).T
    return _Array(list(array.shape), base64.b64encode(zlib.compress(planes.tobytes(), 3)).decode())


def _unpack(stored: _Array, dtype: str) -> Any:
    data = zlib.decompressobj().decompress(base64.b64decode(stored.data), _MOST_BYTES)
    planes = np.frombuffer(data, np.uint8).reshape(np.dtype(dtype).itemsize, -1)
    return np.ascontiguousarray(planes.T).view(dtype).reshape(stored.shape)
