"""Extracting and replacing one field inside Arrow's nested structs and lists."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from fastnoise.corpus.arrow import is_text
from fastnoise.corpus.fields import FieldPath, Step


class Selection(NamedTuple):
    values: Any
    rows: Any
    """The row of each value."""
    put_back: Callable[[Any], Any]
    """Returns the whole array with the selected values replaced."""


def _is_list(kind: Any) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType)


def text_fields(kind: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """Yield the path of each string in a type, with 0 for any list index."""
    if pa.types.is_struct(kind):
        for field in kind:
            yield from text_fields(field.type, (*path, field.name))
    elif _is_list(kind):
        yield from text_fields(kind.value_type, (*path, "0"))
    elif is_text(kind):
        yield path


def _child(kind: Any, step: Step) -> Any:
    if _is_list(kind) and (step.picks or step.number >= 0):
        is_keyed = step.wanted is None or _child(kind.value_type, Step(step.key)) is not None
        return kind.value_field if is_keyed else None
    if pa.types.is_struct(kind) and not step.picks and kind.get_field_index(step.key) >= 0:
        return kind.field(step.key)
    return None


def has_text(kind: Any, path: FieldPath) -> bool:
    for step in path:
        if (child := _child(kind, step)) is None:
            return False
        kind = child.type
    return is_text(kind) or kind == pa.null()


def retyped(field: Any, change: Callable[[Any], Any], path: FieldPath | None = None) -> Any:
    """Return a field in which each innermost field, or only the one at a path, is changed."""
    kind = field.type

    def inner(child: Any) -> Any:
        if path is None:
            return retyped(child, change)
        return retyped(child, change, path[1:]) if child == _child(kind, path[0]) else child

    if pa.types.is_struct(kind):
        return field.with_type(pa.struct(list(map(inner, kind))))
    if pa.types.is_map(kind):
        return field.with_type(pa.map_(inner(kind.key_field), inner(kind.item_field)))
    if pa.types.is_large_list(kind):
        return field.with_type(pa.large_list(inner(kind.value_field)))
    if pa.types.is_list(kind) or pa.types.is_fixed_size_list(kind):
        return field.with_type(pa.list_(inner(kind.value_field), getattr(kind, "list_size", -1)))
    return change(field)


def _as_numpy(marks: Any) -> Any:
    return marks.to_numpy(zero_copy_only=False)


def _replaced(array: Any, places: Any, new: Any) -> Any:
    order = np.arange(len(array))
    order[places] = len(array) + np.arange(len(places))
    return pa.concat_arrays([array, new]).take(order)


def _picked(items: Any, step: Step) -> Any:
    """Return a mask of the items with the wanted value. Non-strings are compared as JSON text."""
    import pyarrow.compute as compute

    keys = items.flatten()[items.type.get_field_index(step.key)].cast(pa.large_string())
    return _as_numpy(compute.equal(keys, step.wanted).fill_null(False))


def select(array: Any, path: FieldPath, rows: Any, missing: Any) -> Selection:
    """Return the values at a path that are not null, and mark the rows with too short a list."""
    if not path:
        if not array.null_count:
            return Selection(array, rows, lambda new: new)
        places = np.flatnonzero(_as_numpy(array.is_valid()))
        return Selection(array.take(places), rows[places], lambda it: _replaced(array, places, it))
    step, nulls = path[0], array.is_null() if array.null_count else None
    if pa.types.is_struct(array.type):
        number = array.type.get_field_index(step.key)
        inner = select(array.flatten()[number], path[1:], rows, missing)

        def put_in_struct(new: Any) -> Any:
            children = [array.field(each) for each in range(array.type.num_fields)]
            children[number] = inner.put_back(new)
            return pa.StructArray.from_arrays(children, fields=list(array.type), mask=nulls)

        return inner._replace(put_back=put_in_struct)
    offsets, is_valid = array.offsets.to_numpy(), _as_numpy(array.is_valid())
    if step.picks:
        places = np.arange(offsets[0], offsets[-1])
        owners = np.repeat(np.arange(len(array)), np.diff(offsets))
        is_taken = is_valid[owners]
        if step.wanted is not None:
            is_taken &= _picked(array.values[offsets[0] : offsets[-1]], step)
    else:
        places, owners = offsets[:-1].astype(np.int64) + step.number, np.arange(len(array))
        is_taken = is_valid & (np.diff(offsets) > step.number)
        missing[rows[is_valid & ~is_taken]] = True
    places = places[is_taken]
    inner = select(array.values.take(places), path[1:], rows[owners[is_taken]], missing)

    def put_in_list(new: Any) -> Any:
        values = _replaced(array.values, places, inner.put_back(new))
        return type(array).from_arrays(pa.array(offsets), values, type=array.type, mask=nulls)

    return inner._replace(put_back=put_in_list)
