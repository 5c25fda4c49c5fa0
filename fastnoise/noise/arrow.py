"""Noise for Arrow's string arrays, whose buffers go through the core as they are."""

from typing import Any

import pyarrow as pa

from fastnoise._core.noise import Engine
from fastnoise.errors import UsageError, check_range

_AT_ONCE = 1 << 28  # bytes


def is_text(kind: Any) -> bool:
    if pa.types.is_dictionary(kind):
        return is_text(kind.value_type)
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def buffers_of(array: Any) -> tuple[memoryview, memoryview]:
    """Return the bytes and the offsets of a string or large_string array."""
    _, offsets, data = array.buffers()
    numbers = memoryview(offsets or bytes(8)).cast("B")
    width = 8 if array.type == pa.large_string() else 4
    numbers = numbers[array.offset * width : (array.offset + len(array) + 1) * width]
    return memoryview(data or b"").cast("B"), numbers.cast("q") if width == 8 else numbers.cast("i")


def from_buffers(data: memoryview, offsets: memoryview, like: Any) -> Any:
    """Return an array with the type and the nulls of another."""
    kind = pa.large_string() if offsets.itemsize == 8 else pa.string()
    validity = like.is_valid().buffers()[1] if like.null_count else None
    buffers = [validity, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(kind, len(like), buffers).cast(like.type)


def noise_array(engine: Engine, array: Any, start: int, variant: int) -> Any:
    if not is_text(array.type):
        raise UsageError(f"Noise needs an array of strings, not of {array.type}.")
    check_range("The start", start, 0, 2**64 - 1)
    check_range("The variant", variant, 0, 2**64 - 1)
    if isinstance(array, pa.ChunkedArray):
        chunks = []
        for chunk in array.chunks:
            chunks.append(noise_array(engine, chunk, start, variant))
            start = (start + len(chunk)) % 2**64
        return pa.chunked_array(chunks, array.type)
    if not len(array):
        return array
    is_plain = array.type in (pa.string(), pa.large_string())
    data, offsets = buffers_of(array if is_plain else array.cast(pa.large_string()))
    if offsets[-1] - offsets[0] > _AT_ONCE and len(array) > 1:
        halves = pa.chunked_array([array[: len(array) // 2], array[len(array) // 2 :]])
        return noise_array(engine, halves, start, variant).combine_chunks()
    data, offsets, *_ = engine._values(data, offsets, start, variant, False)
    return from_buffers(data, offsets, array)
