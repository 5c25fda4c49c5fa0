"""One field inside Arrow's structs and lists: taken out, and put back."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from fastnoise.noise.arrow import is_text


def _is_list(kind: Any) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind))


def text_fields(kind: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """Yield the path of each string in a type, with 0 for any place in a list."""
    if pa.types.is_struct(kind):
        for field in kind:
            yield from text_fields(field.type, (*path, field.name))
    elif _is_list(kind):
        yield from text_fields(kind.value_type, (*path, "0"))
    elif is_text(kind):
        yield path


def find_path(kind: Any, field: str) -> list[str] | None:
    """Return the steps to a string. A name may hold dots of its own."""
    if pa.types.is_struct(kind):
        children = [(each.name, each.type) for each in kind]
    elif _is_list(kind) and (number := field.partition(".")[0]).isdecimal() and len(number) < 9:
        children = [(number, kind.value_type)]
    else:
        return None
    for name, child in children:
        if field == name and (is_text(child) or pa.types.is_null(child)):
            return [name]
        if field.startswith(f"{name}.") and (rest := find_path(child, field[len(name) + 1 :])):
            return [name, *rest]
    return None


def _places(array: Any, number: int) -> tuple[Any, Any]:
    """Return where each list has an item among all their values, and whether it has one."""
    offsets = array.offsets.to_numpy().astype(np.int64)
    is_valid = array.is_valid().to_numpy(zero_copy_only=False)
    return offsets[:-1] + number, (np.diff(offsets) > number) & is_valid


def _child(array: Any, step: str) -> Any:
    if pa.types.is_struct(array.type):
        return array.flatten()[array.type.get_all_field_indices(step)[0]]
    places, has = _places(array, int(step))
    return array.values.take(pa.array(places, mask=~has))


def extract(array: Any, path: Sequence[str]) -> tuple[Any, Any]:
    """Return the field of each row, and whether a list on the way to it is too short."""
    missing = np.zeros(len(array), bool)
    for step in path:
        if _is_list(array.type):
            is_valid = array.is_valid().to_numpy(zero_copy_only=False)
            missing |= is_valid & ~_places(array, int(step))[1]
        array = _child(array, step)
    return array, missing


def insert(array: Any, path: Sequence[str], new: Any) -> Any:
    if not path:
        return new
    child = insert(_child(array, path[0]), path[1:], new)
    nulls = array.is_null() if array.null_count else None
    if pa.types.is_struct(array.type):
        children = [array.field(number) for number in range(array.type.num_fields)]
        children[array.type.get_all_field_indices(path[0])[0]] = child
        return pa.StructArray.from_arrays(children, fields=list(array.type), mask=nulls)
    (places, has), order = _places(array, int(path[0])), np.arange(len(array.values))
    order[places[has]] = len(order) + np.flatnonzero(has)
    values = pa.concat_arrays([array.values, child]).take(order)
    offsets = pa.array(array.offsets.to_numpy())
    return type(array).from_arrays(offsets, values, type=array.type, mask=nulls)
