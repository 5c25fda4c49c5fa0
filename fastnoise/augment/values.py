"""Noise for the values of a batch of records, each in its own language."""

import re
from array import array
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from fastnoise._core.enums import State
from fastnoise._core.records import new_formulas, take
from fastnoise.augment.statistics import Counts
from fastnoise.corpus import Batch
from fastnoise.corpus.records import Copy, RecordBatch, Strings, as_list, as_strings
from fastnoise.noise.by_language import ByLanguage, Noisers
from fastnoise.noise.noiser import Noiser

_PLACE = re.compile(rb'"line":(\d+),"copy":(\d+)')


class _Group(NamedTuple):
    """The values that one Noiser works on; the whole batch if `numbers` is None."""

    noiser: Noiser
    records: int
    numbers: "array[int] | None"
    values: Strings
    indices: "array[int] | memoryview | None"
    """Relative to the batch's first row."""


class _Made(NamedTuple):
    values: Strings
    types: memoryview
    log: bytes
    counts: Counts


def noise_records(
    noisers: Noisers, batch: Batch, clean: bool, variants: range, log: bool
) -> tuple[list[Any], bytes, Counts]:
    assert isinstance(batch, RecordBatch)
    options, faults = batch.corpus.options, batch.faults
    groups = _groups(noisers, batch)
    counts = Counts(
        lines=batch.count,
        bad=faults.count(1),
        empty=batch.text.states.count(State.EMPTY),
        unknown=faults.count(0) - sum(group.records for group in groups),
    )
    copies: list[Copy] = [None] if clean else []
    tags, logs = [["0:clean"] * batch.count] if clean and options.tag_field else [], []
    for variant in variants:
        made = [_noise(group, batch, variant, log) for group in groups]
        copies.append(_joined(groups, made, batch.text.values))
        if options.tag_field:
            tags.append(_tags(groups, made, variant, batch))
        for group, each in zip(groups, made, strict=True):
            logs.append(each.log)
            is_mixed = isinstance(noisers, ByLanguage)
            counts += _by_language(group, each.counts, variant) if is_mixed else each.counts
    edits = b"".join(logs)
    if log and len(logs) > 1:
        edits = b"".join(sorted(edits.splitlines(True), key=_place_in_log))
    dropped = faults if options.bad_lines == "drop" else bytes(batch.count)
    return [batch.render(copies, tags, dropped)] if copies else [], edits, counts


def _groups(noisers: Noisers, batch: RecordBatch) -> list[_Group]:
    text, faults = batch.text, batch.faults
    if isinstance(noisers, ByLanguage):
        codes = as_list(batch.field(batch.corpus.fields[1]).values)
        assigned = noisers.assign(codes, faults, batch.first, batch.name)
    elif 1 in faults:
        assigned = [(noisers, array("Q", (n for n, fault in enumerate(faults) if not fault)))]
    else:
        return [_Group(noisers, batch.count, None, text.values, text.keys)]
    groups, owners = [], text.records
    for noiser, records in assigned:
        numbers = indices = records
        if text.keys is not None:
            wanted = set(records)
            numbers = array("Q", (n for n, record in enumerate(owners) if record in wanted))
            indices = array("Q", (text.keys[n] for n in numbers))
        if noiser:
            groups.append(
                _Group(noiser, len(records), numbers, take(text.values, numbers), indices)
            )
    return groups


def _noise(group: _Group, batch: RecordBatch, variant: int, log: bool) -> _Made:
    noiser, values = group.noiser, group.values
    data, offsets, types, edits, found = noiser._values(
        *values, batch.first, group.indices, variant, 0, log
    )
    made = _Made((data, offsets), types, bytes(edits), Counts.of_core(found, noiser.mix))
    if not batch.corpus.guards_formulas or not (places := new_formulas(values, made.values)):
        return made
    # Cells that noise would turn into formulas stay clean. Redo their noise to subtract its counts.
    indices = array("Q", (group.indices[at] if group.indices else at for at in places))
    cells = take(values, array("Q", places))
    *_, found = noiser._values(*cells, batch.first, indices, variant, 0, False)
    types = memoryview(array("I", types))
    for place in places:
        types[place] = 0
    lines = {batch.first + index + 1 for index in indices}
    kept = (it for it in made.log.splitlines(True) if _place_in_log(it)[0] not in lines)
    counts = made.counts.without_changes(Counts.of_core(found, noiser.mix))
    return made._replace(types=types, log=b"".join(kept), counts=counts)


def _place_in_log(line: bytes) -> list[int]:
    return list(map(int, _PLACE.findall(line)[0]))


def _joined(groups: Sequence[_Group], made: Sequence[_Made], clean: Strings) -> Copy:
    """Merge the groups' values in batch order. Values in no group stay unchanged."""
    if len(groups) == 1 and groups[0].numbers is None:
        return made[0].values, made[0].types
    texts = as_list(clean)
    types = array("I", bytes(4 * len(texts)))
    for group, each in zip(groups, made, strict=True):
        for number, text, own in zip(
            group.numbers or (), as_list(each.values), each.types, strict=True
        ):
            texts[number], types[number] = text, own
    return as_strings(texts), memoryview(types)


def _tags(
    groups: Sequence[_Group], made: Sequence[_Made], variant: int, batch: RecordBatch
) -> list[str]:
    tags, owners = [f"{variant + 1}:unchanged"] * batch.count, batch.text.records
    for group, each in zip(groups, made, strict=True):
        changed: dict[int, int] = {}
        records = owners if group.numbers is None else (owners[n] for n in group.numbers)
        for record, types in zip(records, each.types, strict=True):
            if types:
                changed[record] = changed.get(record, 0) | types
        names = {it: f"{variant + 1}:{group.noiser.name_types(it)}" for it in set(changed.values())}
        for record, types in changed.items():
            tags[record] = names[types]
    return tags


def _by_language(group: _Group, counts: Counts, variant: int) -> Counts:
    own = {
        "signature": group.noiser.signature,
        "lines_in": 0 if variant else group.records,
        "changed": counts.changed,
        "unchanged": counts.noisy - counts.changed,
        "types": counts.by_type(group.noiser.mix),
    }
    return replace(counts, languages={group.noiser.settings.language.code: own})
