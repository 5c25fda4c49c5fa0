"""What a run did: counts that merge by addition, and the summary made of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from fastnoise.augment.layout import Layout
from fastnoise.corpus.output import Output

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

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*map(_add, vars(self).values(), vars(other).values()))


def _add(first: Any, second: Any) -> Any:
    if isinstance(first, dict):
        return {name: first.get(name, 0) + second.get(name, 0) for name in first | second}
    return first + second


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
        "types": {
            name: {"drawn": counts.drawn.get(name, 0), "changed": counts.applied.get(name, 0)}
            for name in noise["mix"]
        },
        "doses": doses,
    }


def write_summary(output: Output, summary: Mapping[str, Any]) -> None:
    import json

    output.write(output.encode(f"{json.dumps(summary, indent=2)}\n".encode()))
