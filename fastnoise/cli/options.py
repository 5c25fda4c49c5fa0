"""The options that several commands share."""

import functools
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from fastnoise.corpus.io.source import as_source
from fastnoise.corpus.io.threads import WORKER_LIMIT
from fastnoise.errors import UsageError

if TYPE_CHECKING:
    from fastnoise.augment.layout import Layout
    from fastnoise.augment.records import Noisers
    from fastnoise.noise.noiser import Noiser
    from fastnoise.records.corpus import Corpus

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

workers_option = click.option(
    "--workers",
    type=click.IntRange(1, WORKER_LIMIT),
    metavar="N",
    help="Threads. They never change the result.  [default: one a core]",
)
_lang_option = functools.partial(
    click.option,
    "--lang",
    metavar="CODE|FILE",
    help="The language of the text, such as lv; see `fastnoise languages`.",
)
lang_option = _lang_option(required=True)
optional_lang_option = _lang_option()
field_option = click.option(
    "--field", metavar="NAME", help="The text in JSON Lines, CSV or Parquet, as in translation.lv."
)
format_option = click.option(
    "--format",
    type=click.Choice(["text", "jsonl", "csv", "parquet"], case_sensitive=False),
    help="The input's format, for a pipe or against its suffix.",
)
lang_field_option = click.option(
    "--lang-field",
    metavar="NAME|N",
    help="In place of --lang: the field, or a TSV's column, that names each record's language.",
)
column_option = click.option(
    "--column",
    type=click.IntRange(min=0),
    metavar="N",
    help="The tab-separated column to work on, from 1; 0 means the whole line.  "
    "[default: 1 in a TSV]",
)
bad_lines_option = click.option(
    "--bad-lines",
    type=click.Choice(["fail", "keep", "drop"], case_sensitive=False),
    default="fail",
    show_default=True,
    help="What to do with a row that is not UTF-8 or has the wrong fields.",
)
min_count_option = click.option(
    "--min-count",
    type=click.IntRange(min=1),
    metavar="N",
    default=10,
    show_default=True,
    help="Keep in a counted lexicon the words seen this often.",
)
alignments_option = click.option(
    "--alignments",
    type=click.IntRange(min=1),
    metavar="COLUMN",
    help="Check and repair the word alignments (0-0 1-2) in this column of a TSV.",
)
edits_option = click.option("--edits", metavar="PATH", help="Log every edit as JSON Lines.")
stats_option = click.option(
    "--stats", metavar="PATH", help="Write the summary and the signature as JSON."
)
quiet_option = click.option("-q", "--quiet", is_flag=True, help="Print no summary.")


def stacked(*options: Decorator) -> Decorator:
    """Join decorators into one; the first comes first in the help."""
    return lambda command: functools.reduce(lambda done, add: add(done), options[::-1], command)


record_options = stacked(
    field_option,
    format_option,
    lang_field_option,
    click.option(
        "--unknown-lang",
        type=click.Choice(["fail", "keep"], case_sensitive=False),
        help="What to do with a record whose language is not known.  [default: fail]",
    ),
    click.option(
        "--tag-field",
        metavar="NAME",
        help="Add a field with each record's copy and noise type, as in 1:latinize.",
    ),
)
file_options = stacked(
    record_options,
    column_option,
    alignments_option,
    bad_lines_option,
    edits_option,
    stats_option,
    click.option(
        "--compression-level",
        type=int,
        metavar="N",
        help="As gzip, zstd, xz or bzip2 count it.  [default: the fastest usual one]",
    ),
    workers_option,
    quiet_option,
)


class Noise(NamedTuple):
    """The arguments of a `Noiser`, as the options gave them."""

    arguments: dict[str, Any]

    @property
    def files(self) -> list[str]:
        """The files among them, which no output must overwrite."""
        given = map(self.arguments.get, ("lang", "keyboard", "lexicon"))
        return [path for path in given if path and os.path.isfile(path)]

    def noiser(self, **changes: Any) -> "Noiser":
        from fastnoise.noise.noiser import Noiser

        return Noiser(**self.arguments | changes)

    def noisers(self) -> "Noisers":
        if self.arguments["lang"] is not None:
            return self.noiser()
        from fastnoise.records.by_language import ByLanguage

        return ByLanguage(**self.arguments)

    def counting_noiser(
        self,
        source: str,
        corpus: "Corpus | None",
        layout: "Layout",
        min_count: int,
        workers: int | None,
    ) -> "Noisers":
        from fastnoise.augment.counted import noiser_for, noisers_for
        from fastnoise.cli.progress import progress_bar

        if corpus:
            settings = self.arguments
            return noisers_for(corpus, min_count, layout.bad_lines, workers, progress_bar, settings)
        return noiser_for(
            [as_source(source, layout.chosen)],
            min_count=min_count,
            column=layout.column,
            skip_bad=layout.bad_lines != "fail",
            workers=workers,
            bar=progress_bar,
            **self.arguments,
        )


def check_lang(lang: str | None, lang_field: str | None) -> None:
    if (lang is None) == (not lang_field):
        raise UsageError("Give --lang, or --lang-field if each record names its language.")


def _joined(_context: click.Context, _option: click.Parameter, lists: Sequence[str]) -> str:
    return ",".join(lists)


def noise_options(types: str = "paper", records: bool = False) -> Decorator:
    """Add the options that decide the noise, and pass them to the command as `noise`.

    With `records`, the command also has `record_options`.
    """
    options = {
        "lang": optional_lang_option if records else lang_option,
        "types": click.option(
            "--types",
            multiple=True,
            default=[types],
            callback=_joined,
            show_default=True,
            metavar="NAME[=WEIGHT],...",
            help="Noise types, rules files from `fastnoise fit`, or the sets paper (seven), "
            "robust (typos on top of habits), all (the paper's ten) and extended. "
            "`fastnoise show` shows each.",
        ),
        "always": click.option(
            "--always",
            multiple=True,
            callback=_joined,
            metavar="NAME[=CHANCE],...",
            help="Line-level types that noisy lines get first, such as latinize,lowercase=0.3.",
        ),
        "seed": click.option(
            "--seed", default=1, show_default=True, metavar="N", help="Fixes all the noise."
        ),
        "epoch": click.option(
            "--epoch",
            default=0,
            metavar="N",
            help="Another number gives fresh noise.  [default: 0]",
        ),
        "lexicon": click.option(
            "--lexicon", metavar="PATH", help="A word list for sample-substitute, or: wordfreq."
        ),
        "keyboard": click.option(
            "--keyboard", metavar="NAME|FILE", help="A layout other than the language's usual one."
        ),
        "prob": click.option(
            "--prob", type=float, metavar="P", help="The share of lines that get noise, 0 to 1."
        ),
        "rate": click.option(
            "--rate", type=float, metavar="R", help="The share of words to edit, 0 to 1."
        ),
        "edits_per_line": click.option(
            "--edits-per-line", type=int, metavar="N", help="Apply N draws of the types to a line."
        ),
        "tokenized": click.option(
            "--tokenized", is_flag=True, help="The text is tokenised as Moses does it."
        ),
        "protect": click.option(
            "--protect", multiple=True, metavar="REGEX", help="Also leave these spans alone."
        ),
        "protection": click.option(
            "--no-protection",
            "protection",
            is_flag=True,
            callback=lambda _, __, given: not given,
            help="Let noise into URLs, tags, placeholders and numbers.",
        ),
        "noise_version": click.option(
            "--noise-version",
            type=int,
            metavar="N",
            help="The noise version of a signature, to remake its output.  "
            "[default: the newest, or that of the shards to resume]",
        ),
    }

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**arguments: Any) -> Any:
            given = {name: arguments.pop(name) for name in options}
            if given["noise_version"] is None:
                del given["noise_version"]
            if records:
                check_lang(given["lang"], arguments["lang_field"])
                unknown = arguments.pop("unknown_lang")
                if unknown and not arguments["lang_field"]:
                    raise UsageError("--unknown-lang needs --lang-field.")
                if arguments["lang_field"]:
                    given["keep_unknown"] = unknown == "keep"
            return command(noise=Noise(given), **arguments)

        return stacked(*options.values())(wrapper)

    return decorate
