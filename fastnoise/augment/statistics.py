"""What a run did: counts that merge by addition, and the summary made of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from fastnoise.augment.layout import Layout
from fastnoise.corpus.io.output import Output

FORMAT = 1


@dataclass(frozen=True)
class Counts:
    lines: int = 0
    bad: int = 0
    noisy: int = 0
    """The copies that were to get noise."""
    changed: int = 0
    words: int = 0
    """This and the next two are counted only under a rate."""
    characters: int = 0
    """Those of the words that are one letter of a script without spaces."""
    edited_words: int = 0
    drawn: dict[str, int] = field(default_factory=dict)
    applied: dict[str, int] = field(default_factory=dict)
    empty: int = 0
    """Records whose text is null or empty."""
    unknown: int = 0
    """Records that passed unchanged, as their language is not known."""
    languages: dict[str, dict[str, Any]] = field(default_factory=dict)

    @classmethod
    def of_core(cls, found: dict[str, Any], names: Iterable[str]) -> "Counts":
        """The core counts the types by their places in the mix."""
        by_name: dict[str, Any] = {
            key: dict(zip(names, found[key], strict=False)) for key in ("drawn", "applied")
        }
        return cls(**{**found, **by_name})

    def by_type(self, names: Iterable[str]) -> dict[str, dict[str, int]]:
        return {
            name: {"drawn": self.drawn.get(name, 0), "changed": self.applied.get(name, 0)}
            for name in names
        }

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*map(_add, vars(self).values(), vars(other).values()))


def _add(first: Any, second: Any) -> Any:
    if isinstance(first, dict):
        return (
            first | second | {key: _add(first[key], second[key]) for key in first if key in second}
        )
    return first if isinstance(first, str) else first + second


def summarize(
    signature: str, noise: Mapping[str, Any], layout: Layout, counts: Counts, seconds: float
) -> dict[str, Any]:
    """Return what --stats writes. `noise` is the description of the settings."""
    kept = counts.lines - counts.bad * (layout.bad_lines == "drop")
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
        "signature": signature,
        "settings": dict(noise)
        | {name: getattr(layout, name) for name in ("column", "alignments", "copies", "bad_lines")},
        "lines_in": counts.lines,
        "lines_out": kept * (layout.clean + layout.copies),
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
