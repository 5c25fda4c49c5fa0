"""Noise for Arrow's string arrays, whose buffers go through the core as they are."""

from typing import Any

import pyarrow as pa

from fastnoise._core.noise import Engine
from fastnoise.corpus.arrow import buffers_of, from_buffers, is_text
from fastnoise.errors import UsageError

_AT_ONCE = 1 << 28  # bytes


def noise_array(
    engine: Engine, array: Any, start: int, indices: Any, variant: int, column: int
) -> Any:
    if not is_text(array.type):
        raise UsageError(f"Noise needs an array of strings, not of {array.type}.")
    if isinstance(array, pa.ChunkedArray):
        chunks, done = [], 0
        for chunk in array.chunks:
            own = indices and indices[done : done + len(chunk)]
            first = 0 if indices else (start + done) % 2**64
            chunks.append(noise_array(engine, chunk, first, own, variant, column))
            done += len(chunk)
        return pa.chunked_array(chunks) if chunks else array
    is_plain = array.type in (pa.string(), pa.large_string())
    data, offsets = buffers_of(array if is_plain else array.cast(pa.large_string()))
    if offsets[-1] - offsets[0] > _AT_ONCE and len(array) > 1:
        halves = pa.chunked_array([array[: len(array) // 2], array[len(array) // 2 :]])
        return noise_array(engine, halves, start, indices, variant, column).combine_chunks()
    data, offsets, *_ = engine._values(data, offsets, start, indices, variant, column, False)
    return from_buffers(data, offsets, array)
