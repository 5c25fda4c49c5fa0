"""One system's answer to each distinct line: kept from an earlier run, or else asked for now.

No fingerprint sees all that a command depends on: a module that it imports, a Makefile, a server.
So before kept answers are used, the system answers some of those lines again.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, islice
from pathlib import Path
from typing import NamedTuple

from fastnoise.errors import FastnoiseError, printable, warn
from fastnoise.evaluate.cache.fingerprint import Fingerprint, Unknowable
from fastnoise.evaluate.cache.store import Store
from fastnoise.evaluate.systems.base import Answer, Keep, LiveSystem, SystemFailure, Trust

Progress = Callable[[str, int, int], object]

CHECKED_LINES = 48
REPEATED_LINES = 50
_LINES_TO_ADOPT = 200  # more than a check takes, since no fingerprint points to these answers
_MOST_UNCLAIMED = 16
_CHANCE = 0.25  # the share of lines by which a varying system may seem to have changed


class Cost(NamedTuple):
    """Lines that a system is sent for the first time, is spared, and is sent once more."""

    new: int
    kept: int
    again: int


class Answers:
    """`open` takes up what is kept, and `get` asks for the rest. `cost` changes nothing.

    `mark` is added to the system's fingerprint, and `role` names it in messages.
    """

    def __init__(
        self,
        name: str,
        system: LiveSystem,
        cache: Path | None,
        fresh: bool,
        progress: Progress,
        mark: Fingerprint | None = None,
        role: str = "system",
    ) -> None:
        self._name, self._system, self._role = name, system, role
        self._cache, self._fresh, self._progress = cache, fresh, progress
        self._mark = mark or {}
        self._fingerprint: Fingerprint | None = None
        self._store: Store | None = None
        self._remarks: set[tuple[str, str]] = set()
        self.known: dict[str, str] = {}
        self.reused = 0
        self.is_stale = False
        """Whether paid answers are in use that the system no longer seems to give."""

    def cost(self, lines: Sequence[str], repeated: Sequence[str]) -> Cost:
        self._locate()
        store = None if self._fresh else self._store
        self.known = store.find(lines) if store else {}
        again = len(self._to_check(store)) if store else 0
        if repeated:
            again += self.second().cost(repeated, ()).new
        return Cost(len(lines) - len(self.known), len(self.known), again)

    def open(self, lines: Sequence[str] | None = None, check: bool = True) -> None:
        """Take up the kept answers to these lines, or all, as far as they can be believed."""
        self._locate()
        if not (store := self._store):
            return
        store.claim()
        if self._fresh:
            store.clear()
            return
        self.known = store.find(lines)
        if check and (kept := self._to_check(store)):
            self._check(store, kept)
        elif lines and "its command" in (self._fingerprint or {}) and not store.newest(1):
            self._adopt(store, lines)
        self.reused = len(self.known)
        self._remarks = {pair for pair in store.remarks() if pair[0] in self.known}

    def get(self, lines: Iterable[str], step: str = "translating") -> dict[str, str]:
        """The answers to these lines, among others."""
        missing = [line for line in dict.fromkeys(lines) if line not in self.known]
        self._ask(missing, step, self._keep)
        return self.known

    def second(self) -> "Answers":
        """The same system's second answers, which are kept apart from its first."""
        mark = self._mark | {"its pass": "second"}
        return Answers(self._name, self._system, self._cache, self._fresh, self._progress, mark)

    def remarks(self) -> dict[str, int]:
        return dict(sorted(Counter(remark for _, remark in self._remarks).items()))

    def remarked(self) -> set[str]:
        """The lines whose answers have a fault, such as being cut off."""
        return {line for line, _ in self._remarks}

    def _locate(self) -> None:
        self._fingerprint = self._look()
        if self._cache and self._fingerprint:
            self._store = Store(self._cache, self._fingerprint | self._mark)

    def _look(self) -> Fingerprint | None:
        try:
            return self._system.fingerprint(self._cache.parent) if self._cache else None
        except Unknowable as reason:
            warn(f"The output of {self._name!r} is not kept for a rerun, because {reason}.")
            return None

    def _to_check(self, store: Store) -> dict[str, str]:
        trust = self._system.trust
        # A run that was cut short has no second answers yet, and must not pay twice to resume.
        if trust is Trust.WHOLE or (trust is Trust.PAID and not self._second_answers()):
            return {}
        kept = {line: self.known[line] for line in spread(list(self.known), CHECKED_LINES)}
        if trust is Trust.CHECKED:  # new answers must not join stale ones to other lines
            kept = dict(islice((kept | store.newest(CHECKED_LINES)).items(), CHECKED_LINES))
        return kept

    def _second_answers(self) -> dict[str, str]:
        second = self.second()
        second._locate()
        return second._store.find(self.known) if second._store else {}

    def _check(self, store: Store, kept: dict[str, str]) -> None:
        now = self._probe(list(kept))
        if not (differing := sum(not self._system.agree(kept[n], now[n]) for n in kept)):
            return
        found = f"{self._name!r} now answers {differing} of {len(kept)} kept lines differently"
        if self._system.trust is Trust.CHECKED:
            warn(
                f"{found}, so it starts again. If it is only not deterministic, vouch for it with "
                "--depends."
            )
            store.clear()
            self.known = {}
            return
        twice = self._second_answers()
        usual = sum(text != self.known[line] for line, text in twice.items()) / (len(twice) or 1)
        if differing / len(kept) > usual + _CHANCE:
            warn(f"{found}. What is kept stays in use; if the {self._role} changed, pass --fresh.")
            self.is_stale = self._system.trust is Trust.PAID

    def _adopt(self, store: Store, lines: Sequence[str]) -> None:
        """Know a command's answers by what it does, where an older fingerprint hides them."""
        found = {owner: store.find(lines, owner) for owner in store.unclaimed(_MOST_UNCLAIMED)}
        asked = [line for kept in found.values() for line in spread(list(kept), _LINES_TO_ADOPT)]
        for one, other in combinations(found.values(), 2):
            asked += islice((line for line in one if other.get(line, one[line]) != one[line]), 3)
        now = self._probe(list(dict.fromkeys(asked)))
        for owner, kept in found.items():
            if kept and all(kept.get(line, text) == text for line, text in now.items()):
                store.adopt(owner)
                self.known = kept
                return

    def _probe(self, lines: list[str]) -> dict[str, str]:
        now: dict[str, str] = {}
        self._ask(lines, "checking", lambda answers: now.update(each[:2] for each in answers))
        return now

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
                self._system.answer(lines, take, advance)
        except SystemFailure as failure:
            problem = printable(str(failure))
            raise FastnoiseError(f"The {self._role} {self._name!r} {problem}") from failure

    def _keep(self, answers: list[Answer]) -> None:
        self.known.update(each[:2] for each in answers)
        self._remarks.update((each.line, remark) for each in answers for remark in each.remarks)
        if self._store and self._is_unchanged():
            self._store.add(answers)
        else:
            self._store = None

    def _is_unchanged(self) -> bool:
        now, before = self._look(), self._fingerprint
        if now and before and now != before:
            changed = min(key for key, _ in now.items() ^ before.items())
            warn(f"{changed} changed while {self._name!r} ran, so its new output is not kept.")
        return now == before


def spread(lines: Sequence[str], count: int) -> list[str]:
    """Up to `count` lines at even steps, so that each part of the text has its share."""
    count = min(count, len(lines))
    return [lines[n * len(lines) // count] for n in range(count)]
