"""Arrow's string arrays as the buffers that the core takes."""

from typing import Any

import pyarrow as pa


def is_text(kind: Any) -> bool:
    if pa.types.is_dictionary(kind):
        return is_text(kind.value_type)
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def buffers_of(array: Any) -> tuple[memoryview, memoryview]:
    """Return the bytes and the offsets of a string or large_string array."""
    if not len(array):
        return memoryview(b""), memoryview(bytes(8)).cast("q")
    _, offsets, data = array.buffers()
    numbers = memoryview(offsets).cast("B")
    width = 8 if array.type == pa.large_string() else 4
    numbers = numbers[array.offset * width : (array.offset + len(array) + 1) * width]
    return memoryview(data or b"").cast("B"), numbers.cast("q") if width == 8 else numbers.cast("i")


def from_buffers(data: memoryview, offsets: memoryview, like: Any) -> Any:
    """Build an array with the nulls and the type of `like`. A dictionary is encoded anew."""
    kind = pa.large_string() if offsets.itemsize == 8 else pa.string()
    validity = like.is_valid().buffers()[1] if like.null_count else None
    buffers = [validity, pa.py_buffer(offsets), pa.py_buffer(data)]
    plain = like.type.value_type if pa.types.is_dictionary(like.type) else like.type
    made = pa.Array.from_buffers(kind, len(like), buffers).cast(plain)
    return made if plain == like.type else made.dictionary_encode()
