"""Detokenising a sample before fitting, so that its rules work on raw and tokenised text."""

import html
import re
from collections.abc import Sequence
from itertools import cycle
from typing import Any

from fastnoise.noise.rules_adapted import CLOSING_MARKS

_LINES_TO_LOOK_AT = 5000
_SPACED_SHARE = 0.9
"""Text is tokenised if more than this share of its commas and full stops follow a space."""
_ESCAPE = re.compile(r"&(?:amp|apos|quot|lt|gt|#91|#93|#124);")
_NEEDLESS_SPACE = re.compile(
    r" (?=(?:[,.!?…،؟।]+|[;:%)\]»”])(?: |$))"
    r"|(?<![^ ][(\[«¿¡])(?<=[(\[«¿¡]) "
    r"|(?<=\w) (?=(?:n['’]t|['’](?:s|t|m|d|re|ve|ll))\b)"
    r"|(?:(?<=\b[cdjlmnst]['’])|(?<=qu['’])) (?=\w)",
    re.IGNORECASE,
)
_QUOTE = re.compile(r"(^| )(\"|``|'')( |$)")


def is_tokenized(lines: Sequence[str]) -> bool:
    text = "\n".join(lines[:: len(lines) // _LINES_TO_LOOK_AT + 1])
    spaces = re.findall(r"[^\W\d]( ?)(?:[,،।]|\.$)", text, re.MULTILINE)
    return spaces.count(" ") > _SPACED_SHARE * len(spaces)


def detokenize(line: str) -> str:
    """Undo what Moses and the Penn Treebank's tokeniser do."""
    line = _ESCAPE.sub(lambda match: html.unescape(match[0]), line).replace(" @-@ ", "-")
    opens = cycle((True, False))
    line = _QUOTE.sub(lambda match: f'{match[1]}"' if next(opens) else f'"{match[3]}', line)
    return _NEEDLESS_SPACE.sub("", line)


def with_tokenized_rows(letters: dict[str, Any]) -> dict[str, Any]:
    """Copy each rule for punctuation after a word to the same punctuation after a space."""
    table = dict(letters)
    for key, rows in letters.items():
        for row in rows if key[0] in CLOSING_MARKS else ():
            if row.get("left") == "letter":
                forms = {(f" {it}" if it.strip() else it): p for it, p in row["to"].items()}
                table[f" {key}"] = [*table.get(f" {key}", ()), row | {"to": forms}]
    return dict(sorted(table.items()))
