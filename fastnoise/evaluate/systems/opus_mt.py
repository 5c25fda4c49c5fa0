"""The text normalisation of an OPUS-MT folder's preprocess.sh. The script is read, never run.

Such a script has plain sed substitutions, a step that removes control characters, or calls of
three scripts from Moses, and then SentencePiece.
"""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import regex

from fastnoise.errors import UsageError
from fastnoise.evaluate.systems.moses import import_sacremoses

Step = Callable[[str], str]

_STEP = re.compile(
    r"(?<![\w/])s/(?P<old>(?:\\.|[^/\\\n])+)/(?P<new>(?:\\.|[^/\\\n])*)/g"
    r"|(?P<moses>[\w-]+)\.perl\b"
)
_PLAIN = re.compile(r"\^?(?:[^\\\[\]().*+?{}|^$]| \*)+\$?")
_CODE_POINTS = re.compile(r"\[(?:\\x\{[0-9a-fA-F]{1,5}\})+\]")


def normaliser(path: Path) -> Step:
    """Return what the script does to a line before it is split into subwords."""
    code = re.sub(r"(?m)^\s*#.*", "", path.read_text("utf-8", "replace"))
    # A script for several target languages has the same steps twice, with and without the tag.
    first, *_ = re.split(r"\|[\s\\]*\$\{?SPMENCODE|\|[\s\\]*\S*spm_encode +--", code)
    steps = [_step(found, path) for found in _STEP.finditer(first)]

    def normalise(line: str) -> str:
        for step in steps:
            line = step(line)
        return line

    return normalise


def _step(found: re.Match[str], path: Path) -> Step:
    old, new = found["old"], re.sub(r"\\(.)", r"\1", found["new"] or "")
    if found["moses"] == "remove-non-printing-char" or (old or "").endswith(r"\p{C}"):
        return partial(regex.compile(r"\p{C}").sub, new if old else " ")
    if found["moses"] == "replace-unicode-punctuation":
        replace: Step = import_sacremoses().MosesPunctNormalizer().replace_unicode_punct
        return replace
    if found["moses"] == "normalize-punctuation":
        normalize: Step = import_sacremoses().MosesPunctNormalizer(_language(path)).normalize
        return normalize
    if old and _CODE_POINTS.fullmatch(old):
        old = re.sub(r"\\x\{(\w+)\}", lambda code: re.escape(chr(int(code[1], 16))), old)
    elif not old or not _PLAIN.fullmatch(old):
        raise UsageError(
            f"{path} has a step that fastnoise does not know ({found[0][:60]}), and the script is "
            "never run; call it and Marian from a --system command."
        )
    return partial(re.compile(old).sub, lambda _: new)


def _language(script: Path) -> str:
    """Return the source language from the model's README, for Moses's rules on quotation marks."""
    readme = script.with_name("README.md")
    text = readme.read_text("utf-8", "replace") if readme.is_file() else ""
    found = re.search(r"source language\S*: *(\w+)|/(\w+)-\w+/opus", text)
    return (found[1] or found[2]) if found else "en"
