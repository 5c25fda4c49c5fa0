"""The main loop: add noise to a corpus's batches in threads, and write them in order."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from typing import Any, NamedTuple

from fastnoise._core.enums import Fault, Policy
from fastnoise._core.noise import RowFault
from fastnoise.augment.statistics import Counts
from fastnoise.corpus import Batch, Corpus
from fastnoise.corpus.formats.text import TextBatch
from fastnoise.corpus.io.codecs import Bytes
from fastnoise.corpus.io.output import Output
from fastnoise.corpus.io.threads import available_cores, in_background, ordered_map
from fastnoise.errors import UsageError, check_range
from fastnoise.noise.by_language import ByLanguage, Noisers
from fastnoise.noise.noiser import Noiser

MOST_COPIES = 100
_MOST_WRITERS = 16


class Copies(NamedTuple):
    """What is written for each row: the row itself if `clean`, and then `noisy` copies."""

    clean: bool
    noisy: int

    def check(self) -> None:
        check_range("The number of copies", self.noisy, 1, MOST_COPIES)


class Noisy(NamedTuple):
    """A batch's part for each output, its edit log and its counts."""

    parts: Sequence[Any]
    log: Bytes
    counts: Counts


def make_noisers(corpus: Corpus, arguments: Mapping[str, Any]) -> Noisers:
    return ByLanguage(**arguments) if corpus.options.lang_field else Noiser(**arguments)


def check_noisers(noisers: Noisers, corpus: Corpus) -> None:
    if isinstance(noisers, Noiser) == bool(corpus.options.lang_field):
        raise UsageError("Use a ByLanguage with `lang_field`, and a Noiser without it.")


def noise_batch(
    noisers: Noisers, batch: Batch, clean: bool, copies: range, log: bool = False
) -> Noisy:
    """Validate a batch and make the given copies, by the core's path for lines or for records."""
    if isinstance(batch, TextBatch) and isinstance(noisers, Noiser):
        return _noise_lines(noisers, batch, clean, copies, log)
    from fastnoise.augment.values import noise_records

    return Noisy(*noise_records(noisers, batch, clean, copies, log))


def _noise_lines(noiser: Noiser, batch: TextBatch, clean: bool, copies: range, log: bool) -> Noisy:
    """Input lines are counted, and a byte-order mark is written, only with the first copy."""
    corpus, (source, *target) = batch.corpus, batch.block.parts
    shape = corpus.layout._asdict() | {
        "bad_lines": Policy[corpus.options.bad_lines.upper()],
        "clean": clean and not copies.start,
        "copies": len(copies),
        "first_copy": copies.start,
    }
    try:
        first, second, edits, found, bad = noiser._block(
            source, target[0] if target else None, batch.first, shape, log
        )
    except RowFault as error:
        fault, index, fields = error.args
        raise batch.explain(Fault(fault), index - batch.first, fields) from None
    parts: list[Bytes] = [first, second]
    if not copies.start:
        found |= {"lines": batch.count, "bad": bad}
        for side, mark in enumerate(() if batch.first else batch.block.marks):
            parts[side] = mark + parts[side] if mark else parts[side]
    return Noisy(parts, edits, Counts.of_core(found, noiser.settings.mix))


def write_noise(
    noisers: Noisers,
    corpus: Corpus,
    batches: Iterable[Batch],
    copies: Copies,
    outputs: Sequence[Output],
    log: Output | None,
    workers: int | None,
) -> Counts:
    def work(portion: tuple[Batch, range]) -> tuple[list[Any], Counts]:
        noisy = noise_batch(noisers, portion[0], copies.clean, portion[1], log is not None)
        encoded = list(map(corpus.encode, noisy.parts, outputs))
        return [*encoded, log.encode(noisy.log)] if log else encoded, noisy.counts

    total = Counts()
    with ExitStack() as stack:
        writers = [stack.enter_context(corpus.writer(output)) for output in outputs]
        writers += [log.reserve] if log else []
        start = stack.enter_context(in_background(min(workers or available_cores(), _MOST_WRITERS)))
        portions = (portion for batch in batches for portion in batch.portions(copies.noisy))
        for encoded, counts in stack.enter_context(closing(ordered_map(work, portions, workers))):
            start([write(data) for write, data in zip(writers, encoded, strict=True)])
            total += counts
    return total
