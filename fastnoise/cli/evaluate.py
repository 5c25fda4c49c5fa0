"""fastnoise evaluate: how robust translation systems are, and which is better."""

from __future__ import annotations

import json
import math
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fastnoise.cli.options import (
    Noise,
    bad_lines_option,
    column_option,
    noise_options,
    stats_option,
    workers_option,
)
from fastnoise.corpus.lines import read_lines
from fastnoise.corpus.output import check_outputs, write_text
from fastnoise.errors import FastnoiseError, UsageError

if TYPE_CHECKING:
    from fastnoise.evaluate import NoisySets
    from fastnoise.evaluate.gate import Limit
    from fastnoise.evaluate.run import System
    from fastnoise.evaluate.translating import Progress

CACHE = "translations.sqlite"
_SYSTEM_OPTIONS = ("system", "marian", "saved")

Named = Sequence[tuple[str, str]]


class _Command(click.Command):
    """Notes the order of the systems across their three options: the first is the baseline."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        ctx.meta["kinds"] = [option.name for option in given if option.name in _SYSTEM_OPTIONS]
        return super().parse_args(ctx, args)


def _named(_: click.Context, option: click.Parameter, values: Sequence[str]) -> Named:
    pairs = [value.partition("=")[::2] for value in values]
    for given, (name, value) in zip(values, pairs, strict=True):
        if not name or not value or " -" in name:  # as in "translate --beam=4"
            raise click.BadParameter(f"write {option.metavar}, not {given!r}.")
    return pairs


def _saved(_: click.Context, option: click.Parameter, values: Sequence[Sequence[str]]) -> Any:
    if any(path.startswith("-") and path != "-" for __, *paths in values for path in paths):
        raise click.BadParameter(f"write three words, {option.metavar}.")
    return values


def _real(_: click.Context, __: click.Parameter, values: Sequence[str]) -> dict[str, str]:
    texts = {}
    for value in values:
        unnamed = "=" not in value or os.path.exists(value)
        name, path = ("real", value) if unnamed else value.split("=", 1)
        if name in texts:
            raise click.BadParameter(f"two texts are named {name!r}; write NAME=PATH for each.")
        texts[name] = path
    return texts


def _rates(_: click.Context, __: click.Parameter, value: str | None) -> list[float]:
    return [_number(rate) for rate in value.split(",")] if value else []


def _limits(_: click.Context, option: click.Parameter, values: Sequence[str]) -> list[Limit]:
    from fastnoise.evaluate.gate import Limit

    metric = "10nt-ter" if option.name == "max_ter" else "bleu-drop"
    pairs = (value.rpartition("=")[::2] for value in values)
    return [Limit(metric, noise or None, _number(most)) for noise, most in pairs]


def _number(text: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise click.BadParameter(f"{text!r} is not a number.")


@click.command(
    "evaluate", cls=_Command, short_help="Measure how robust MT systems are, and compare them."
)
@click.argument("source")
@click.option(
    "--system",
    metavar="NAME=COMMAND",
    multiple=True,
    callback=_named,
    help="A shell command that translates stdin to stdout, line for line.",
)
@click.option(
    "--marian",
    metavar="NAME=FOLDER",
    multiple=True,
    callback=_named,
    help="A Marian model folder or checkpoint.",
)
@click.option(
    "--saved",
    metavar="NAME INPUT TRANSLATION",
    nargs=3,
    multiple=True,
    callback=_saved,
    help="A file and its translation, made elsewhere. Repeat the name for more files.",
)
@click.option("--reference", metavar="PATH", multiple=True, help="A human translation of SOURCE.")
@click.option("--target-lang", metavar="CODE", help="Picks BLEU's tokeniser for zh, ja and ko.")
@click.option("-o", "--output", metavar="DIR", help="The folder for results and the report.")
@click.option("--export", metavar="PATH", help="Only write the lines to translate, for --saved.")
@click.option(
    "--real",
    metavar="[NAME=]PATH",
    multiple=True,
    callback=_real,
    help="Real noisy text, parallel to SOURCE.",
)
@click.option("--real-only", is_flag=True, help="Make no noise; score the real text alone.")
@click.option(
    "--variants", metavar="N", default=10, show_default=True, help="Variants per sentence and type."
)
@click.option(
    "--rates",
    metavar="R,R,...",
    callback=_rates,
    help="Also edit these shares of the words, and plot quality against them.",
)
@noise_options(types="all")
@click.option(
    "--resamples", metavar="N", default=1000, show_default=True, help="Bootstrap resamples."
)
@click.option(
    "--max-ter",
    metavar="[NOISE=]N",
    multiple=True,
    callback=_limits,
    help="Exit with 1 if a system's 10NT-TER is over N (by default, its mean over the types).",
)
@click.option(
    "--max-bleu-drop",
    metavar="[NOISE=]N",
    multiple=True,
    callback=_limits,
    help="The same for the drop in BLEU.",
)
@click.option(
    "--depends",
    metavar="NAME=PATH",
    multiple=True,
    callback=_named,
    help="A further file or folder whose change makes a system translate again.",
)
@click.option("--fresh", is_flag=True, help="Translate again instead of using what is kept.")
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=float,
    default=3600,
    show_default=True,
    help="Stop a command that writes nothing for this long.",
)
@click.option(
    "--batch-lines",
    metavar="N",
    default=20_000,
    show_default=True,
    help="Lines for each start of a system.",
)
@column_option
@bad_lines_option
@stats_option
@workers_option
def command(source: str, noise: Noise, **options: Any) -> None:
    """Measure how noise changes translations, and compare systems.

    Every system translates SOURCE and the same noisy variants of it, and is compared with the
    first one named. The options for systems, references, real text and limits can be repeated.

    \b
    fastnoise evaluate test.lv --lang lv --reference test.en -o robustness \\
      --system 'old=./translate.sh old' --system 'new=./translate.sh new'
    """
    from fastnoise.evaluate import NoisySets

    systems = _systems(options)
    _check(systems, [source, *noise.files], options)
    sets = NoisySets(
        source,
        None if options["real_only"] else noise.noiser(),
        **{name: options[name] for name in ("variants", "real", "rates", "column", "bad_lines")},
    )
    if options["stats"]:
        write_text(options["stats"], json.dumps(sets.stats(), ensure_ascii=False, indent=2) + "\n")
    if options["export"]:
        _export(sets, options["export"])
    else:
        _evaluate(sets, systems, noise, options)


def _check(systems: Mapping[str, System], inputs: list[str], options: dict[str, Any]) -> None:
    """Find out now, not after the translating, whether the options go together."""
    from fastnoise.report import FILES

    export, folder = options["export"], options["output"]
    if export and (systems or folder):
        raise UsageError("--export only writes the lines to translate; leave out -o and systems.")
    if not export and not systems:
        raise UsageError("Name a system with --system, --marian or --saved, or give --export PATH.")
    if not export and not folder:
        raise UsageError("Give -o DIR, the folder for the results.")
    if options["real_only"] and (options["rates"] or not options["real"]):
        raise UsageError("--real-only needs --real PATH, and cannot go with --rates.")
    if folder == "-" or (folder and os.path.exists(folder) and not os.path.isdir(folder)):
        raise UsageError(f"-o needs a folder, which {folder} is not.")
    inputs = [*inputs, *options["reference"], *options["real"].values()]
    inputs += [path for _, *paths in options["saved"] for path in paths]
    outputs = [export] if export else [os.path.join(folder, name) for name in (*FILES, CACHE)]
    check_outputs([*outputs, *filter(None, [options["stats"]])], inputs)


def _evaluate(
    sets: NoisySets, systems: Mapping[str, System], noise: Noise, options: dict[str, Any]
) -> None:
    from fastnoise.evaluate import evaluate
    from fastnoise.evaluate.gate import breaches, check_limits
    from fastnoise.report import print_summary, write_reports

    limits = [*options["max_ter"], *options["max_bleu_drop"]]
    check_limits(limits, sets, bool(options["reference"]))
    folder = Path(options["output"])
    folder.mkdir(parents=True, exist_ok=True)
    with _progress() as progress:
        results = evaluate(
            sets,
            systems,
            references=options["reference"],
            tokenized=noise.arguments["tokenized"],
            seed=noise.arguments["seed"],
            cache=folder / CACHE,
            progress=progress,
            **{name: options[name] for name in ("target_lang", "resamples", "fresh", "workers")},
        )
    write_reports(results, folder)
    for name, reused in results.reused.items():
        new = len(sets.inputs) - reused
        click.echo(f"{name}: {new:,} lines translated, {reused:,} kept from before", err=True)
    try:
        print_summary(results)
        click.echo(f"Report: {folder / 'report.html'}", err=True)
    finally:
        # The gate holds even when the reader of the summary has gone.
        if failed := list(breaches(results, limits)):
            raise FastnoiseError("; ".join(failed) + ".")


def _systems(options: dict[str, Any]) -> dict[str, System]:
    from fastnoise.evaluate import Command, Marian, Saved

    given = {kind: iter(options[kind]) for kind in _SYSTEM_OPTIONS}
    systems: dict[str, System] = {}
    for kind in click.get_current_context().meta["kinds"]:
        name, value, *_ = next(given[kind])
        if name in systems and not (kind == "saved" and isinstance(systems[name], Saved)):
            raise UsageError(f"Two systems are named {name!r}; give each its own name.")
        depends = [path for owner, path in options["depends"] if owner == name]
        batch = options["batch_lines"]
        if kind == "system":
            timeout = options["timeout"]
            systems[name] = Command(value, depends=depends, timeout=timeout, batch_lines=batch)
        elif kind == "marian":
            systems[name] = Marian(value, depends=depends, batch_lines=batch)
        else:
            systems[name] = Saved(*(saved[1:] for saved in options["saved"] if saved[0] == name))
    for owner, _ in options["depends"]:
        if isinstance(systems.get(owner), Saved | None):
            raise UsageError(f"--depends names {owner!r}, which is not one of the systems to run.")
    return systems


def _export(sets: NoisySets, path: str) -> None:
    # Translations of the old lines may exist, and would be paired with the new ones.
    if os.path.isfile(path) and os.path.getsize(path) and read_lines(path) != sets.inputs:
        raise UsageError(f"{path} holds other lines; delete it with its translations, or rename.")
    sets.export(path)
    click.echo(
        f"Wrote {len(sets.inputs):,} lines. Translate them, then run this command with "
        f"--saved NAME {path} TRANSLATION -o DIR in place of --export.",
        err=True,
    )


@contextmanager
def _progress() -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
    )
    task = bar.add_task("starting", total=None)
    with bar:
        yield lambda step, done, total: bar.update(
            task, description=step, completed=done, total=total
        )
