"""Text that gets a believable but wrong score from a metric that counts words."""

import re

# Thai and Lao, Tibetan, Burmese, Khmer, kana, Chinese characters.
_UNSPACED = "[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]+"
_MARKUP = r"(?im)\A\s*<\?xml\b|^\s*<(?:(?:src|ref|tst)set|mteval|dataset|(?:seg|doc) \w*id=)"
_MEAN_CHARACTERS, _MEAN_LETTERS = 3, 8  # words of text that was split are shorter than this


def is_unspaced(text: str) -> bool:
    """Whether most of the text is in a script without spaces, and was not split into words."""
    # Most text has no character that high, and is spared the compiling of a pattern.
    if max(text, default=" ") < "\u0e00":
        return False
    runs = re.findall(_UNSPACED, text)
    letters = sum(map(len, runs))
    if 3 * letters <= len("".join(text.split())):
        return False
    is_alphabet = 2 * sum(len(run) for run in runs if run < "\u3000") > letters
    return letters / len(runs) > (_MEAN_LETTERS if is_alphabet else _MEAN_CHARACTERS)


def space_out(text: str) -> str:
    """Put spaces around each character of a script without spaces."""
    return re.sub(_UNSPACED, lambda run: f" {' '.join(run[0])} ", text)


def is_markup(text: str) -> bool:
    """Whether the text opens as an XML file does, or as the SGML of WMT's test sets."""
    return "<" in text and bool(re.search(_MARKUP, text))
