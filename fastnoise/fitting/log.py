"""From a raw log and a clean corpus to a sample of pairs whose corrections are guessed."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fastnoise.corpus.formats.text import read_head
from fastnoise.corpus.io.source import Path, Source
from fastnoise.errors import DataError, warn
from fastnoise.fitting.guessing.guess import Guesser
from fastnoise.fitting.guessing.guesses import Guesses
from fastnoise.fitting.pair_files import GUESSES_HEADER, is_m2
from fastnoise.fitting.pairs import LONGEST_LINE, corrections_among
from fastnoise.fitting.progress import Progress
from fastnoise.fitting.reading import Pair, Sample, Text, detokenized, read_sample
from fastnoise.fitting.sampling import Drawn, Limit, draw_lines
from fastnoise.fitting.spelling import Spelling
from fastnoise.fitting.tokenized import detokenize, is_tokenized
from fastnoise.noise.lexicon import Lexicon, word_frequencies

LOG_LIMIT = Limit(100_000, 10_000_000, LONGEST_LINE)
CORPUS_LIMIT = Limit(1_000_000, 100_000_000, 100_000)
_SMALL_LOG = 250
_CLEAN_LOG = 0.015  # errors per word
_SMALL_CORPUS = 100_000  # characters
_LINES_A_STEP = 10_000


class GuessedLog(NamedTuple):
    sample: Sample
    guesses: Guesses
    left_out: int
    """How many of the given corrected pairs were skipped."""


def guess_log(
    typed: Text,
    clean: Text,
    lexicon: Path | Lexicon | None,
    corrections: Path | Iterable[tuple[str, str]] | None,
    spelling: Spelling,
    seed: int,
    progress: Progress,
) -> GuessedLog:
    frequencies = {} if lexicon is None else word_frequencies(lexicon, spelling.language)
    files = (
        lexicon.files
        if isinstance(lexicon, Lexicon)
        else (os.path.abspath(lexicon),)
        if lexicon
        else ()
    )
    known, left_out = [], 0
    if corrections is not None:
        given = _read_corrections(corrections)
        pairs, files = corrections_among(given, spelling), files + given.files
        left_out = len(given.pairs) - len(pairs)
        known = list(map(detokenized, pairs)) if given.is_tokenized else pairs
    log = _draw("log", typed, LOG_LIMIT, seed, progress)
    _refuse_pairs(log)
    corpus = _draw("corpus", clean, CORPUS_LIMIT, seed, progress)
    if lexicon is None and sum(map(len, corpus.lines)) < _SMALL_CORPUS:
        warn("The corpus is small, so many words are unknown; add --lexicon wordfreq.")
    files += log.files + corpus.files

    was_tokenized = is_tokenized(log.lines)
    lines = list(map(detokenize, log.lines)) if was_tokenized else log.lines
    guesser = Guesser(lines, _raw_lines(corpus.lines, progress), frequencies, spelling)
    guessed, errors = guesser.guess(known, seed, progress)
    rows = list(zip(lines, guessed, strict=True))
    guesses = Guesses(
        rows,
        errors,
        sum(it.times for it in errors) / guesser.count_words(),
        sum(typed != guess for typed, guess in rows) / len(rows),
        seed,
        files,
    )
    if guesser.is_unspaced:
        warn(
            "Wrong characters are hard to detect in a script without spaces, so the rules will "
            "mostly change punctuation. Add the noise type sound-alike, or fit to corrected lines."
        )
    elif guesses.errors_a_word < _CLEAN_LOG:
        warn(
            "The log looks as clean as the corpus: it seems to have "
            f"{100 * guesses.errors_a_word:.1f} errors per 100 words, and even clean text scores "
            "up to 1. The rules will add little noise; try --types robust, which needs no log."
        )
    if len(lines) < _SMALL_LOG:
        warn(
            f"The log is too small for good rules: it has {len(lines):,} lines, and 1,000 or more "
            "are needed to find its common errors."
        )
    done = {pair.noisy for pair in known}
    pairs = [Pair(*row, number) for number, row in enumerate(rows, 1) if row[0] not in done]
    return GuessedLog(
        Sample(known + pairs, True, log.name, files, was_tokenized), guesses, left_out
    )


def _read_corrections(given: Path | Iterable[tuple[str, str]]) -> Sample:
    if not isinstance(given, str | os.PathLike):
        pairs = list(given)
        return read_sample([typed for typed, _ in pairs], [clean for _, clean in pairs])
    if not (sample := read_sample(given, None)).corrected:
        raise DataError("expected a TSV of typed text and its corrections, or M2.", sample.name)
    return sample


def _refuse_pairs(log: Drawn) -> None:
    """Refuse a file of pairs as the log, since its corrections would be ignored."""
    is_file = bool(log.name and log.lines[0] == "typed" and os.path.isfile(log.name))
    head = read_head(Source(log.name or "")).rows[0].decode().strip() if is_file else ""
    if is_m2(log.lines) or head == GUESSES_HEADER:
        problem = "this is a file of pairs, not a log; give it with --corrections, or drop --clean."
        raise DataError(problem, log.name)


def _draw(what: str, text: Text, limit: Limit, seed: int, progress: Progress) -> Drawn:
    drawn = draw_lines(
        text, limit, seed, lambda *sizes: progress(f"reading the {what}, MB", *sizes)
    )
    if len(drawn.lines) < drawn.total:
        warn(
            f"The {what} has {drawn.total:,} lines; a sample of {len(drawn.lines):,} was drawn "
            f"from seed {seed}."
        )
    return drawn


def _raw_lines(lines: list[str], progress: Progress) -> Iterator[str]:
    """Yield the lines detokenised, and remove them from the list to free memory."""
    tidy, total = detokenize if is_tokenized(lines) else str, len(lines)
    while lines:
        progress("counting the corpus", total - len(lines), total)
        yield from map(tidy, lines[:_LINES_A_STEP])
        del lines[:_LINES_A_STEP]
