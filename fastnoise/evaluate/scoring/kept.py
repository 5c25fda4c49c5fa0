"""What a translation must keep of its source: placeholders, tags, numbers, URLs and terms.

The core's scanner finds the protected spans of the source. The patterns here only cut a span into
its items and name their kinds; other spans, such as emoticons, need not be kept.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from fastnoise.evaluate.scoring.numbers import NUMBER, has_number
from fastnoise.noise.noiser import Noiser
from fastnoise.noise.terms import Terms, spelling

KINDS = ("placeholders", "tags", "numbers", "urls", "terms")

_CHOICE = re.compile(r"\{\s*\w+\s*,\s*(?:plural|select(?:ordinal)?)\b")
_REST = r"[^\s<>\"`]+"
_PATTERNS = {
    "urls": [
        rf"(?:[a-zA-Z][\w+.-]{{0,30}}://|www\.|mailto:){_REST}",
        r"[\w.+-]{1,64}@[\w-]+\.[\w.-]+",
        rf"(?<![\w.-])(?:[a-z\d-]+\.)+(?:com|org|net|gov|edu|io|co|eu|uk|example)\b(?:[./]{_REST})?",
    ],
    "tags": [r"</?\w[^<>]*>", r"\[/[a-z]+\]", r"\[[a-z]+(?:=[^\]]*)?\]"],
    "placeholders": [
        *(_CHOICE.pattern, r"\{\{.*?\}\}", r"\{%.*?%\}", r"<%.*?%>", r"[$%]?\{[^{}|]*\}"),
        *(r"\$\(\w+\)", r"\$[A-Za-z_]\w*", r"\[\[.*?\]\]", r"\[[A-Za-z]\w*\]", r"\*\|.*?\|\*"),
        *("｟.*?｠", r"__\w+__", "%[A-Z_]{3,}%?"),
        r"%(?:\d+\$|\(\w+\))?[-+#0']*[\d*]*(?:\.[\d*]+)?(?:hh?|ll?|[zjt])?[a-zA-Z]",  # printf
        r"%\d+",
    ],
    "numbers": [NUMBER],
}
_ITEM = re.compile("|".join(f"(?P<{kind}>{'|'.join(it)})" for kind, it in _PATTERNS.items()))
_TAG_NAME = re.compile(r"[<\[]/?([\w:-]+)")
_WITHOUT_CONTENT = ("br", "hr", "img", "input", "wbr", "p", "li")
_ATTRIBUTE_OR_SLASH = re.compile(r"<[\w:-]+(?:\s+[\w:-]+)*(?:=|\s*/>)")
_POSITION = re.compile(r"%\d+\$")  # a translation may reorder %s %s as %2$s %1$s
_PROSE_ATTRIBUTE = re.compile(r"""\b(title|alt|placeholder|aria-label)=(?:"[^"]*"|'[^']*')""")
_CURRENCY = re.compile(r"\$(?:US|AU|CA|NZ|HK|A|C)D?")
_USAGE = re.compile(r"(?i)\.\.\.\]|\]\.\.\.|…\]|\]…|\[-|(?:^|\s)--[a-z]|\busage:")
_LETTER = re.compile(r"[^\W\d_]")


class Item(NamedTuple):
    """`text` stands in the source, for the `nth` time, and the translation needs `wanted`."""

    kind: str
    text: str
    wanted: str
    nth: int = 1


class Finder:
    def __init__(self, terms: Terms | None, tokenized: bool) -> None:
        self._spans = Noiser("en", "join-words", tokenized=tokenized)
        self._terms = terms and Noiser("en", "join-words", terms=terms, protection=False)
        self._translations = terms.translations if terms else {}

    def items(self, line: str) -> tuple[Item, ...]:
        found = list(self._protected(line))
        for term in self._terms._split_protected(line)[1::2] if self._terms else ():
            wanted = self._translations.get(spelling(term), term)
            found.append(Item("terms", term, spelling(wanted)))
        # A translation may name a number, an address or a term once where the source does twice.
        seen: Counter[str] = Counter()
        items: dict[tuple[str, str, int], Item] = {}
        for item in found:
            seen[item.wanted] += 1
            nth = seen[item.wanted] if item.kind in ("placeholders", "tags") else 1
            items.setdefault((item.kind, item.wanted, nth), item._replace(nth=nth))
        return tuple(items.values())

    def _protected(self, line: str) -> Sequence[Item]:
        parts, items = self._spans._split_protected(line), []
        for span, after in zip(parts[1::2], parts[2::2], strict=True):
            # The rest of an ICU plural or choice is text to translate.
            choice = _CHOICE.search(span)
            for found in _ITEM.finditer(span[: choice.end()] if choice else span):
                kind, text = found.lastgroup or "", found[0]
                if kind == "tags" and _is_markup(text, line):
                    items.append(Item(kind, text, _bare_markup(text)))
                elif kind == "numbers":
                    is_afternoon = re.match(r"(?i) ?p\.?m\b", span[found.end() :] + after)
                    items.append(Item(kind, text, f"{text}pm" if is_afternoon else text))
                elif kind != "tags" and not _is_prose(text, line):
                    items.append(Item(kind, text, text))
        return items


def _is_markup(tag: str, line: str) -> bool:
    """Words in angle brackets, such as <no name>, are prose, and get translated."""
    name = found[1] if (found := _TAG_NAME.match(tag)) else ""
    if tag[0] == "[":
        return f"[/{name}]" in line and f"[{name}" in line
    is_closed = f"</{name}" in line or name.lower() in _WITHOUT_CONTENT
    return is_closed or bool(_ATTRIBUTE_OR_SLASH.match(tag))


def _bare_markup(text: str) -> str:
    """Take out the values of attributes that get translated, and the space in <br />."""
    return _PROSE_ATTRIBUTE.sub(r"\1", text).replace(" />", "/>")


def _is_prose(placeholder: str, line: str) -> bool:
    """$US is a currency, and [FILE] in a command's usage line gets translated."""
    is_argument = placeholder[0] == "[" and placeholder[1:-1].isalpha() and _USAGE.search(line)
    return bool(is_argument or _CURRENCY.fullmatch(placeholder))


def missing(items: Sequence[Item], translation: str) -> tuple[Item, ...]:
    return tuple(item for item in items if not _is_kept(item, translation))


def _is_kept(item: Item, text: str) -> bool:
    wanted = item.wanted
    if item.kind == "numbers":
        return has_number(text, wanted)
    if item.kind == "terms":  # its ending may be inflected
        start = r"(?<![^\W\d_])" if _LETTER.match(wanted) and wanted < "\u0e00" else ""
        return bool(re.search(start + re.escape(wanted), _spaced(spelling(text))))
    if "$" in text and "$" not in wanted:
        text = _POSITION.sub("%", text)
    if item.kind == "urls" and "/" not in wanted:  # a domain may open a sentence
        wanted, text = wanted.lower(), text.lower()
    if item.kind == "tags":
        text = _bare_markup(text)
    if text.count(wanted) < item.nth:
        return False
    # A longer name, such as $names or {{name}}, is another one.
    if item.kind == "urls":
        pattern = rf"(?<![a-zA-Z\d]){re.escape(wanted)}(?![a-zA-Z\d])"
    elif wanted[-1] == "}":
        pattern = rf"{re.escape(wanted)}(?!\}})|(?<!\{{){re.escape(wanted)}"
    elif wanted[0] == "$" or wanted[1:].isdecimal():
        pattern = re.escape(wanted) + (r"(?!\d)" if wanted[0] == "%" else r"(?![a-zA-Z\d_])")
    else:
        return True
    return len(re.findall(pattern, text)) >= item.nth


def _spaced(text: str) -> str:
    """In a script without spaces, a Latin term follows a letter directly."""
    return text if text.isascii() else re.sub(r"(?<=[\u0e00-\uffff])(?=[a-z])", " ", text)
