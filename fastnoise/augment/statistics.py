"""What a run did: counts that merge by addition, and the summary made of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from fastnoise.corpus import Corpus
from fastnoise.corpus.io.output import Output
from fastnoise.noise.by_language import Noisers

FORMAT = 1


@dataclass
class Counts:
    lines: int = 0
    bad: int = 0
    noisy: int = 0
    """The copies that were to get noise."""
    changed: int = 0
    words: int = 0
    """This and the next two are counted only under a rate."""
    characters: int = 0
    """How many of `words` are single characters of a script without spaces."""
    edited_words: int = 0
    drawn: dict[str, int] = field(default_factory=dict)
    applied: dict[str, int] = field(default_factory=dict)
    empty: int = 0
    """Records whose text is null or empty."""
    unknown: int = 0
    """Records that passed unchanged, as their language is unknown or supports none of the types."""
    languages: dict[str, dict[str, Any]] = field(default_factory=dict)

    @classmethod
    def of_core(cls, found: dict[str, Any], names: Iterable[str]) -> "Counts":
        """Convert the core's counts, which list the types by their index in the mix."""
        by_name: dict[str, Any] = {
            key: dict(zip(names, found[key], strict=False)) for key in ("drawn", "applied")
        }
        return cls(**{**found, **by_name})

    def by_type(self, names: Iterable[str]) -> dict[str, dict[str, int]]:
        return {
            name: {"drawn": self.drawn.get(name, 0), "changed": self.applied.get(name, 0)}
            for name in names
        }

    def without_changes(self, undone: "Counts") -> "Counts":
        applied = {name: count - undone.applied[name] for name, count in self.applied.items()}
        edited, changed = self.edited_words - undone.edited_words, self.changed - undone.changed
        return replace(self, applied=applied, edited_words=edited, changed=changed)

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*map(_add, vars(self).values(), vars(other).values()))


def _add(first: Any, second: Any) -> Any:
    if isinstance(first, dict):
        return first | {
            key: _add(first[key], it) if key in first else it for key, it in second.items()
        }
    return first if isinstance(first, str) else first + second


def job_settings(noisers: Noisers, corpus: Corpus, copies: int) -> dict[str, Any]:
    """Return, as JSON values, all that decides the output besides the input."""
    return (
        noisers.description | corpus.settings | {"copies": copies, "signature": noisers.signature}
    )


def summarize(
    settings: Mapping[str, Any], clean: bool, counts: Counts, seconds: float
) -> dict[str, Any]:
    """Return what --stats writes. `settings` are those of `job_settings`."""
    noise = dict(settings)
    kept = counts.lines - (counts.bad if noise["bad_lines"] == "drop" else 0)
    achieved = {
        "prob": counts.changed / (counts.noisy or 1),
        "rate": counts.edited_words / (counts.words or 1),
        "edits_per_line": sum(counts.applied.values()) / (counts.changed or 1),
    }
    doses = {
        name: {"requested": requested, "achieved": value}
        for name, value in achieved.items()
        if (requested := noise[name]) is not None
    }
    if counts.characters:
        is_mixed = 10 * counts.characters < 9 * counts.words
        doses["rate"]["unit"] = "words and characters" if is_mixed else "characters"
    by_language = {
        "unknown_language": counts.unknown,
        "languages": dict(sorted(counts.languages.items())),
    }
    return {
        "format": FORMAT,
        "signature": noise.pop("signature"),
        "settings": noise,
        "lines_in": counts.lines,
        "lines_out": kept * (clean + noise["copies"]),
        "bad_lines": counts.bad,
        "changed": counts.changed,
        "unchanged": counts.noisy - counts.changed,
        "seconds": round(seconds, 3),
        "lines_per_second": round(counts.lines / seconds) if seconds else 0,
        "types": counts.by_type(noise["mix"]),
        "doses": doses,
        **({"empty_values": counts.empty} if "field" in noise else {}),
        **(by_language if noise.get("lang_field") else {}),
    }


def write_summary(output: Output, summary: Mapping[str, Any]) -> None:
    import json

    output.write(output.encode(f"{json.dumps(summary, indent=2)}\n".encode()))
