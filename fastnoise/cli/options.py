"""The options that several commands share."""

import functools
import os
from collections.abc import Mapping
from typing import Any

import click

from fastnoise.cli.declare import Decorator, Function, choice, flag, number, stacked, value, values
from fastnoise.corpus.formats import FORMATS
from fastnoise.corpus.io.threads import WORKER_LIMIT
from fastnoise.corpus.options import POLICIES
from fastnoise.errors import UsageError

_LANG = "The language of the text, such as lv; see `fastnoise languages`."
_FIELD = "The text in JSON Lines, CSV or Parquet: translation.lv, 'messages[role=user].content'."
_COLUMN = "The tab-separated column, from 1; 0 means the whole line.  [default: 1 in a TSV]"
_LINKS = "The column of word alignments (0-0 1-2) to repair; 0 for none.  [default: any found]"
_UNKNOWN = "What to do with a record whose language is unknown or has no type.  [default: fail]"
_TYPES = (
    "Noise types, rules files from `fastnoise fit`, or the sets paper (seven), robust (typos, "
    "with lost capitals, punctuation and diacritics), all (the paper's ten) and extended. "
    "`fastnoise show` shows each."
)
_ALWAYS = "Line-level types or rules files that noisy lines get first: latinize,lowercase=0.3."

inputs = click.argument("inputs", metavar="SOURCE [TARGET] | CORPUS...", nargs=-1, required=True)
lang = value("--lang", "CODE|FILE", _LANG, required=True)
optional_lang = value("--lang", "CODE|FILE", _LANG)
lang_field = value(
    "--lang-field", "NAME|N", "In place of --lang: the field or column with each row's language."
)
unknown_lang = choice("--unknown-lang", ["fail", "keep"], _UNKNOWN)
field = value("--field", "NAME", _FIELD)
format = choice("--format", FORMATS, "The input's format, for a pipe or against its suffix.")
file_list = flag("--file-list", "Each input lists files, one a line, to be read in turn.")
concat = flag("--concat", "Read two text files in turn, not as a source and a target.")
column = number("--column", _COLUMN, least=0)
bad_lines = choice("--bad-lines", POLICIES, "For rows with bad UTF-8 or wrong fields.", "fail")
tokenized = flag("--tokenized", "The text is tokenised as Moses does it.")
min_count = number("--min-count", "Keep in a counted lexicon the words seen this often.", 10)
stats = value("--stats", "PATH", "Write the summary and the signature as JSON.")
workers = number(
    "--workers", "Threads. Results do not depend on it.  [default: all]", most=WORKER_LIMIT
)
quiet = flag("-q --quiet", "Print no summary.")

corpus = stacked(
    field,
    format,
    file_list,
    lang_field,
    unknown_lang,
    value("--tag-field", "NAME", "Add a field with each row's copy and type, as in 1:latinize."),
    column,
    number("--alignments", _LINKS, least=0, metavar="COLUMN"),
    bad_lines,
    stats,
    workers,
    quiet,
)
output = stacked(
    value("--edits", "PATH", "Log every edit as JSON Lines."),
    value(
        "--compression-level",
        "N",
        "As gzip, zstd, xz or bzip2 count it.  [default: fast]",
        type=int,
    ),
)


def other_field(role: str) -> Decorator:
    text = f"The field of the {role} text in a file of records.  [default: as --field]"
    return value(f"--{role}-field", "NAME", text)


def files_among(noise: Mapping[str, Any]) -> list[str]:
    """Return the files that a Noiser's arguments name, which no output must overwrite."""
    given = map(noise.get, ("lang", "keyboard", "lexicon", "terms"))
    return [path for path in given if path and os.path.isfile(path)]


def check_lang(lang: str | None, lang_field: str | None) -> None:
    if (lang is None) == (not lang_field):
        raise UsageError("Give --lang, or --lang-field if each record names its language.")


def noise(types: str = "paper", by_language: bool = False) -> Decorator:
    """Add the options that decide the noise, and pass the arguments of a Noiser as `noise`.

    With `by_language`, the command must also have `lang_field` and `unknown_lang`.
    """
    options = stacked(
        optional_lang if by_language else lang,
        values("--types", "NAME[=WEIGHT],...", _TYPES, default=[types]),
        values("--always", "NAME[=CHANCE],...", _ALWAYS),
        value("--seed", "N", "The same seed gives the same noise.", default=1),
        value("--epoch", "N", "Another number gives fresh noise.", default=0),
        value("--lexicon", "PATH", "A word list for sample-substitute, or: wordfreq."),
        value("--keyboard", "NAME|FILE", "A layout other than the language's usual one."),
        value("--prob", "P", "The share of lines that get noise, 0 to 1.", type=float),
        value("--rate", "R", "The share of words to edit, 0 to 1.", type=float),
        value("--edits-per-line", "N", "Apply N randomly chosen types to each line.", type=int),
        tokenized,
        values("--protect", "REGEX", "Also keep noise out of text that matches."),
        value("--terms", "FILE", "Also keep noise out of these terms: a glossary, one a line."),
        flag("--no-protection", "Let noise into URLs, tags, placeholders and numbers."),
    )

    def decorate(command: Function) -> Function:
        @functools.wraps(command)
        def wrapper(no_protection: bool, **arguments: Any) -> Any:
            from fastnoise.noise.settings import ARGUMENTS

            arguments["protection"] = not no_protection
            given = {name: arguments.pop(name) for name in ARGUMENTS}
            given |= {name: ",".join(given[name]) for name in ("types", "always")}
            if by_language:
                check_lang(given["lang"], arguments["lang_field"])
                unknown = arguments.pop("unknown_lang")
                if unknown and not arguments["lang_field"]:
                    raise UsageError("--unknown-lang needs --lang-field.")
                if arguments["lang_field"]:
                    given["keep_unknown"] = unknown == "keep"
            return command(noise=given, **arguments)

        return options(wrapper)

    return decorate
