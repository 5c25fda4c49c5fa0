"""Asking a language model for a translation, and finding the translation in what it writes."""

import re

from fastnoise.errors import UsageError
from fastnoise.evaluate.systems.base import Answer
from fastnoise.evaluate.texts import MAX_CHARACTERS, NOT_DECODED
from fastnoise.noise.languages import resolve_code

DEFAULT = (
    "Translate this {source_lang} text into {target_lang}. "
    "Reply with the translation and nothing else.\n\n{text}"
)

CUT_OFF = "cut off"
EMPTY = "empty"
JOINED = "joined from several lines"
REASONING = "with reasoning removed"
REFUSED = "refused"
TOO_LONG = "left out as too long"

_FIELD = re.compile(r"\{(text|source_lang|target_lang)\}")
# A chat template may open the block itself, and a block that was cut off is never closed.
_TAGS = "(?:seed:)?think|thinking|thought|reasoning"
_OPENS = rf"<(?:{_TAGS})>|\[think\]|◁think▷|<\|begin_of_thought\|>|<\|channel>thought"
_CLOSES = rf"</(?:{_TAGS})>|\[/think\]|◁/think▷|<\|end_of_thought\|>|<channel\|>"
# gpt-oss writes channels. Some servers remove its special tokens, and leave the channels' names.
_ANALYSIS = r"(?:<\|start\|>assistant)?<\|channel\|>(?:analysis|commentary)"
_FINAL = r"<\|channel\|>\s*final\s*<\|message\|>"
_REASONING = re.compile(
    rf"(?is)\A.*(?:{_CLOSES}|{_FINAL})|\A\s*analysis.*assistantfinal|\A\s*(?:{_OPENS}|{_ANALYSIS}).*"
)
_AROUND_ANSWER = re.compile(r"<\|(?:return|end|(?:begin|end)_of_solution)\|>")
_REGIONAL = {
    "de-at": "Austrian German",
    "de-ch": "Swiss Standard German",
    "en-gb": "British English",
    "en-us": "American English",
    "es-419": "Latin American Spanish",
    "fa-af": "Dari",
    "es-es": "European Spanish",
    "es-mx": "Mexican Spanish",
    "fr-ca": "Canadian French",
    "nl-be": "Flemish",
    "pt-br": "Brazilian Portuguese",
    "pt-pt": "European Portuguese",
    "prs": "Dari",
    "tw": "Twi",
    "twi": "Twi",
}
_SCRIPTS = {"Hans": "Simplified", "Hant": "Traditional", "Latn": "Latin", "Cyrl": "Cyrillic"}


class Prompt:
    """A text with `{text}` for the sentence. It may name `{source_lang}` and `{target_lang}`.

    Any other brace is only a brace, in the prompt and in the sentence.
    """

    def __init__(self, template: str, source_lang: str | None, target_lang: str | None) -> None:
        codes = {"source_lang": source_lang, "target_lang": target_lang}
        fields = set(_FIELD.findall(template))
        if "text" not in fields:
            raise UsageError("The prompt must hold {text}, where the sentence goes.")
        for field in sorted(fields - {"text"}):
            if not codes[field]:
                option = "--target-lang" if field == "target_lang" else "--lang"
                raise UsageError(f"The prompt needs {option} ({field}), or give your own --prompt.")
        names = {field: language_name(code) for field, code in codes.items() if code}
        self.template = _FIELD.sub(lambda field: names.get(field[1], field[0]), template)

    def __call__(self, line: str) -> str:
        return self.template.replace("{text}", line)


def subtags(code: str) -> list[str]:
    return re.split(r"[-_.@]", code.strip().lower())


def language_name(code: str) -> str:
    """Return the English name, with its region or unusual script. An unknown code stays."""
    first, *others = subtags(code)
    for tag in (first, *(f"{first}-{other}" for other in others)):
        if tag in _REGIONAL:
            return _REGIONAL[tag]
    found = resolve_code(code)
    usual = resolve_code(found.language) if found else None
    if not found or not usual:
        return code
    if found.script == usual.script or found.name.endswith(")"):  # as in Serbian (Latin)
        return found.name
    return f"{found.name} ({_SCRIPTS.get(found.script, found.script)} script)"


def read_answer(
    line: str, written: str, remarks: set[str], special_tokens: re.Pattern[str] | None = None
) -> Answer:
    """Return the translation in a model's answer, on one line.

    `remarks` are those known already. `special_tokens` are removed once the reasoning is.
    """
    remarks = set(remarks)
    text = NOT_DECODED.sub("\ufffd", written)
    block = _REASONING.match(text)
    if block and not _REASONING.match(line):  # the sentence itself may hold such a tag
        text = _AROUND_ANSWER.sub("", text[block.end() :])
        remarks.add(REASONING)
    text = special_tokens.sub("", text) if special_tokens else text
    lines = list(filter(None, map(str.strip, text.splitlines())))
    if len(lines) > 1:
        remarks.add(JOINED)
    text = " ".join(lines)
    if len(text) > MAX_CHARACTERS:
        remarks.add(CUT_OFF)
    if not text and not remarks & {REFUSED, TOO_LONG}:
        remarks.add(EMPTY)
    return Answer(line, text[:MAX_CHARACTERS], tuple(sorted(remarks)))
