"""Noise for the batches of a corpus of records, in order."""

import re
from array import array
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

from fastnoise._core.records import new_formulas, take
from fastnoise.augment.layout import Layout
from fastnoise.augment.statistics import Counts
from fastnoise.corpus.io.output import Output
from fastnoise.corpus.io.threads import ordered_map
from fastnoise.errors import DataError
from fastnoise.noise.noiser import Noiser
from fastnoise.records.batch import Batch, Copy, State, Strings, as_list, as_strings
from fastnoise.records.by_language import ByLanguage, group_by_language
from fastnoise.records.corpus import Corpus

Noisers = Noiser | ByLanguage

_PLACE = re.compile(rb'"line":(\d+),"copy":(\d+)')


class _Group(NamedTuple):
    """The records of a batch that one Noiser works on; all of them if there are no `numbers`."""

    noiser: Noiser
    numbers: "array[int] | None"
    values: Strings


class _Noisy(NamedTuple):
    values: Strings
    types: memoryview
    log: bytes
    counts: Counts


def write_records(
    noisers: Noisers,
    corpus: Corpus,
    layout: Layout,
    batches: Iterable[Batch],
    output: Output,
    log: Output | None = None,
    workers: int | None = None,
) -> Counts:
    def work(batch: Batch) -> tuple[Any, Any, Counts]:
        rendered, edits, counts = noise_batch(noisers, corpus, layout, batch, log is not None)
        return corpus.records.encode(rendered, output), log and log.encode(edits), counts

    total = Counts()
    with (
        corpus.records.writer(output) as write,
        closing(ordered_map(work, batches, workers)) as results,
    ):
        for encoded, edits, counts in results:
            write(encoded)
            if log:
                log.write(edits)
            total += counts
    return total


def noise_batch(
    noisers: Noisers, corpus: Corpus, layout: Layout, batch: Batch, log: bool = False
) -> tuple[Any, bytes, Counts]:
    """Return the batch's output, its edit log and its counts."""
    faults = corpus.faults(batch, layout.bad_lines)
    values, states = batch.column(corpus.fields.text)
    groups, counts = _groups(noisers, corpus, batch, values, faults)
    counts += Counts(lines=batch.count, bad=faults.count(1), empty=states.count(State.EMPTY))
    copies: list[Copy] = [None] * layout.clean
    tags, logs = [["0:clean"] * batch.count] * layout.clean, []
    for variant in range(layout.copies):
        made = [_noise(group, batch.first, variant, log, corpus) for group in groups]
        copies.append(_joined(groups, made, batch.count))
        if corpus.fields.tag:
            tags.append(_tags(groups, made, variant, batch.count))
        for group, each in zip(groups, made, strict=True):
            logs.append(each.log)
            counts += (
                each.counts if isinstance(noisers, Noiser) else _by_language(group, each, variant)
            )
    edits = b"".join(logs)
    if log and len(logs) > 1:
        edits = b"".join(sorted(edits.splitlines(True), key=_place_in_log))
    dropped = faults if layout.bad_lines == "drop" else bytes(batch.count)
    rendered = batch.render(corpus.fields.text, copies, tags if corpus.fields.tag else [], dropped)
    return rendered, edits, counts


def _groups(
    noisers: Noisers, corpus: Corpus, batch: Batch, values: Strings, faults: bytes
) -> tuple[list[_Group], Counts]:
    if isinstance(noisers, Noiser):
        if 1 not in faults:
            return [_Group(noisers, None, values)], Counts()
        sound = array("Q", (number for number, fault in enumerate(faults) if not fault))
        return [_Group(noisers, sound, take(values, sound))], Counts()
    groups, counts = [], Counts()
    codes = batch.column(corpus.fields.lang or "").values
    for code, numbers in group_by_language(codes, faults).items():
        if isinstance(code, bytes) and not noisers.keep_unknown:
            raise DataError(
                f"record {batch.first + numbers[0] + 1:,} is in the language "
                f"{code[:40].decode(errors='replace')!r}, which `fastnoise languages` does not "
                "list; with --unknown-lang keep, such records pass unchanged.",
                corpus.sources[0].name,
            )
        if isinstance(code, bytes):
            counts += Counts(unknown=len(numbers))
        elif noiser := noisers.noiser(code):
            groups.append(_Group(noiser, numbers, take(values, numbers)))
        else:
            counts += Counts(languages={code: {"lines_in": len(numbers)}})
    return groups, counts


def _noise(group: _Group, first: int, variant: int, log: bool, corpus: Corpus) -> _Noisy:
    noiser, numbers, values = group
    indices = first if numbers is None else array("Q", [first + number for number in numbers])
    data, offsets, types, edits, found = noiser._values(*values, indices, variant, log)
    noisy = _Noisy((data, offsets), types, bytes(edits), Counts.of_core(found, noiser.mix))
    if corpus.records.guards_formulas and (formulas := new_formulas(values, noisy.values)):
        lines = {first + 1 + (at if numbers is None else numbers[at]) for at in formulas}
        return _without(noisy, formulas, lines)
    return noisy


def _without(noisy: _Noisy, places: Sequence[int], lines: set[int]) -> _Noisy:
    """Take back the noise of some values, which are on those lines of the log."""
    types = array("I", noisy.types)
    for place in places:
        types[place] = 0
    log = b"".join(it for it in noisy.log.splitlines(True) if _place_in_log(it)[0] not in lines)
    counts = replace(noisy.counts, changed=noisy.counts.changed - len(places))
    return _Noisy(noisy.values, memoryview(types), log, counts)


def _place_in_log(line: bytes) -> list[int]:
    return list(map(int, _PLACE.findall(line)[0]))


def _joined(groups: Sequence[_Group], made: Sequence[_Noisy], count: int) -> Copy:
    """Put the groups' values in the order of their records. The other records stay as they are."""
    if len(groups) == 1 and groups[0].numbers is None:
        return made[0].values, made[0].types
    texts, types = [b""] * count, array("I", bytes(4 * count))
    for group, each in zip(groups, made, strict=True):
        for number, text, own in zip(
            group.numbers or (), as_list(each.values), each.types, strict=True
        ):
            texts[number], types[number] = text, own
    return as_strings(texts), memoryview(types)


def _tags(groups: Sequence[_Group], made: Sequence[_Noisy], variant: int, count: int) -> list[str]:
    tags = [f"{variant + 1}:unchanged"] * count
    for group, each in zip(groups, made, strict=True):
        names = {it: f"{variant + 1}:{group.noiser._name_types(it)}" for it in set(each.types)}
        for number, types in zip(group.numbers or range(count), each.types, strict=False):
            if types:
                tags[number] = names[types]
    return tags


def _by_language(group: _Group, noisy: _Noisy, variant: int) -> Counts:
    counts = noisy.counts
    own = {
        "signature": group.noiser.signature,
        "lines_in": len(noisy.types) * (not variant),
        "changed": counts.changed,
        "unchanged": counts.noisy - counts.changed,
        "types": counts.by_type(group.noiser.mix),
    }
    return replace(counts, languages={group.noiser._settings.language.code: own})
