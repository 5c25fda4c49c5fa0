"""One system's answer to each distinct line: from the cache if that is safe, or else asked for.

The rule: cached answers are reused if the system's fingerprint identifies it, as a model's files
do, or if the user says that it has not changed. Nothing is guessed about a command or a server.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations, islice
from pathlib import Path
from typing import NamedTuple

from fastnoise.errors import FailedSystemError, printable, warn
from fastnoise.evaluate.cache.fingerprint import Fingerprint, TooManyFiles
from fastnoise.evaluate.cache.store import Store, start_of_unfinished_run
from fastnoise.evaluate.systems.base import Answer, Keep, System, SystemFailure
from fastnoise.fitting.progress import Progress

_LINES_TO_ADOPT = 200
_MOST_OLDER_SYSTEMS = 16
_VARYING_SHARE = 0.5  # of its answers, that a system which may vary can change by chance


class Cache(NamedTuple):
    """The file, and what the user has said about it."""

    path: Path
    fresh: bool = False
    resume: bool = False
    """The systems are still those of the last run, if that was interrupted."""
    reuse: Collection[str] = ()
    """The names of those whose cached answers are all still good."""


class Cost(NamedTuple):
    """Numbers of lines: to send, to take from the cache, and to send a second time."""

    new: int
    kept: int
    again: int
    unused: int = 0
    """Those in the cache that are not reused, because the system may have changed."""


class Answers:
    """`open` reads the cache, and `get` asks for the rest. `cost` changes nothing.

    `mark` is added to the system's fingerprint, and `role` names it in messages.
    """

    def __init__(
        self,
        name: str,
        system: System,
        cache: Cache | None,
        progress: Progress,
        mark: Fingerprint | None = None,
        role: str = "system",
    ) -> None:
        self._name, self.system, self._role = name, system, role
        self._cache, self._progress, self._mark = cache, progress, mark or {}
        self._fingerprint: Fingerprint | None = None
        self._store: Store | None = None
        self._remarks: set[tuple[str, str]] = set()
        self.known: dict[str, str] = {}
        self.reused = 0

    def cost(self, lines: Sequence[str], repeated: Sequence[str]) -> Cost:
        self._locate()
        kept = unused = 0
        if self._store and self._cache and not self._cache.fresh:
            kept = len(self._reusable(lines))
            unused = 0 if self.system.is_identified else len(self._store.find(lines)) - kept
        again = self.second().cost(repeated, ()).new if repeated else 0
        return Cost(len(lines) - kept, kept, again, unused)

    def open(self, lines: Sequence[str] | None = None) -> None:
        """Read the cached answers that may be reused: to these lines, or to all."""
        self._locate()
        if not (self._store and self._cache):
            return
        self._store.create()
        if self._cache.fresh:
            self._store.clear()
            return
        self._drop_outdated()  # which an interrupted run has left undone
        self.known = self._reusable(lines)
        if self._name in self._cache.reuse and not self.known:
            self._adopt(self._store, lines)
        self.reused = len(self.known)
        self._remarks = {pair for pair in self._store.remarks() if pair[0] in self.known}

    def get(self, lines: Iterable[str], step: str = "translating") -> dict[str, str]:
        """Return the answers to these lines, among others."""
        missing = [line for line in dict.fromkeys(lines) if line not in self.known]
        self._ask(missing, step, self._keep)
        return self.known

    def second(self) -> "Answers":
        """Return the same system's second answers, which are cached apart from its first."""
        mark = self._mark | {"its pass": "second"}
        return Answers(self._name, self.system, self._cache, self._progress, mark)

    def remarks(self) -> Counter[str]:
        return Counter(remark for _, remark in self._remarks)

    def remarked(self) -> set[str]:
        """Return the lines whose answers have a fault, such as being cut off."""
        return {line for line, _ in self._remarks}

    def _locate(self) -> None:
        self._fingerprint = self._look()
        if self._cache and self._fingerprint:
            self._store = Store(self._cache.path, self._fingerprint | self._mark)

    def _look(self) -> Fingerprint | None:
        try:
            return self.system.fingerprint(self._cache.path.parent) if self._cache else None
        except TooManyFiles as reason:
            warn(f"The output of {self._name!r} is not cached, because {reason}.")
            return None

    def _reusable(self, lines: Sequence[str] | None) -> dict[str, str]:
        assert self._store
        assert self._cache
        if self.system.is_identified or self._name in self._cache.reuse:
            return self._store.find(lines)
        first_row = start_of_unfinished_run(self._cache.path) if self._cache.resume else None
        return {} if first_row is None else self._store.find(lines, first_row)

    def _drop_outdated(self) -> None:
        if self._store and not self.system.is_identified:
            self._store.drop_outdated(_VARYING_SHARE if self.system.may_vary else 0)

    def _adopt(self, store: Store, lines: Sequence[str] | None) -> None:
        """Find this system in an older release's cache, by a sample that it translates the same."""
        owners = store.older_systems(_MOST_OLDER_SYSTEMS)
        found = {owner: store.find(lines, owner=owner) for owner in owners}
        asked = [line for kept in found.values() for line in spread(list(kept), _LINES_TO_ADOPT)]
        for one, other in combinations(found.values(), 2):
            asked += islice((line for line in one if other.get(line, one[line]) != one[line]), 3)
        if self._role == "metric":  # it could not read the lines of a system
            asked = [line for line in asked if line.count("\t") == 2]
        now: dict[str, str] = {}
        sample = list(dict.fromkeys(asked))
        self._ask(sample, "checking", lambda answers: now.update(it[:2] for it in answers))
        for owner, kept in found.items():
            shared = kept.keys() & now.keys()
            if shared and all(kept[line] == now[line] for line in shared):
                store.adopt(owner)
                self.known = kept
                return

    def _ask(self, lines: list[str], step: str, keep: Keep) -> None:
        done = 0

        def advance(count: int) -> None:
            self._progress(f"{self._name}: {step}", done + count, len(lines))

        def take(answers: list[Answer]) -> None:
            nonlocal done
            keep(answers)
            done += len(answers)
            advance(0)

        try:
            if lines:
                advance(0)
                self.system.answer(lines, take, advance)
        except SystemFailure as failure:
            problem = printable(str(failure))
            raise FailedSystemError(f"The {self._role} {self._name!r} {problem}") from failure

    def _keep(self, answers: list[Answer]) -> None:
        self.known.update({each.line: each.text for each in answers})
        self._remarks.update((each.line, remark) for each in answers for remark in each.remarks)
        if self._store and self._is_unchanged():
            self._store.add(answers)
        else:
            self._store = None

    def _is_unchanged(self) -> bool:
        now, before = self._look(), self._fingerprint
        if now and before and now != before:
            changed = min(key for key, _ in now.items() ^ before.items())
            warn(f"{changed} changed while {self._name!r} ran, so its new output is not cached.")
        return now == before


def spread(lines: Sequence[str], count: int) -> list[str]:
    """Return up to `count` lines, evenly spread over the text."""
    count = min(count, len(lines))
    return [lines[n * len(lines) // count] for n in range(count)]
