"""The options that several commands share."""

import functools
import os
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from fastnoise.corpus.parallel import WORKER_LIMIT
from fastnoise.errors import FastnoiseWarning

if TYPE_CHECKING:
    from fastnoise.noise.noiser import Noiser

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

workers_option = click.option(
    "--workers",
    type=click.IntRange(1, WORKER_LIMIT),
    metavar="N",
    help="Threads. They never change the result.  [default: one a core]",
)
lang_option = click.option(
    "--lang",
    required=True,
    metavar="CODE|FILE",
    help="The language of the text, such as lv; see `fastnoise languages`.",
)
column_option = click.option(
    "--column",
    type=click.IntRange(min=0),
    metavar="N",
    help="The tab-separated column to work on, from 1; 0 means the whole line.  [default: 1]",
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


file_options = stacked(
    column_option,
    alignments_option,
    bad_lines_option,
    edits_option,
    stats_option,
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

    def counting_noiser(
        self,
        corpora: Sequence[str],
        column: int,
        min_count: int,
        bad_lines: str,
        workers: int | None,
    ) -> "Noiser":
        """Count the lexicon from the corpora first, if the mix wants one and none is given."""
        from fastnoise.cli.progress import progress_bar
        from fastnoise.corpus.source import Source, total_size
        from fastnoise.noise.lexicon import Lexicon
        from fastnoise.noise.types import SUBSTITUTE, parse_types

        size = total_size([Source(path) for path in corpora])
        wanted = SUBSTITUTE in parse_types(self.arguments["types"]).weights
        is_pipe = "-" in corpora or (size is None and all(map(os.path.exists, corpora)))
        if not wanted or self.arguments["lexicon"] is not None or is_pipe:
            return self.noiser()
        with warnings.catch_warnings(action="ignore"):  # wrong settings must not wait for the count
            language = self.noiser(lexicon=Lexicon(["word"]))._settings.language
        with progress_bar("Counting words", size) as advance:
            lexicon = Lexicon.count(
                corpora,
                language,
                min_count=min_count,
                column=column,
                skip_bad=bad_lines != "fail",
                workers=workers,
                progress=advance,
            )
        if not lexicon:
            warnings.warn(
                f"No word has a count of {min_count} or more, so there is no lexicon; "
                "lower --min-count.",
                FastnoiseWarning,
                stacklevel=1,
            )
        return self.noiser(lexicon=lexicon or None)


def _joined(_context: click.Context, _option: click.Parameter, lists: Sequence[str]) -> str:
    return ",".join(lists)


def noise_options(types: str = "paper") -> Decorator:
    """Add the options that decide the noise, and pass them to the command as `noise`."""
    options = {
        "lang": lang_option,
        "types": click.option(
            "--types",
            multiple=True,
            default=[types],
            callback=_joined,
            show_default=True,
            metavar="NAME[=WEIGHT],...",
            help="Noise types, or the sets paper (seven), all (the paper's ten) and extended. "
            "`fastnoise show` shows each.",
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
            default=1,
            show_default=True,
            metavar="N",
            help="The noise version of a signature, to remake its output.",
        ),
    }

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**arguments: Any) -> Any:
            return command(
                noise=Noise({name: arguments.pop(name) for name in options}), **arguments
            )

        return stacked(*options.values())(wrapper)

    return decorate
