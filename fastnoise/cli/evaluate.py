"""fastnoise evaluate: how robust translation systems are, and which is better."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fastnoise.cli.fields import other_field_option, text_of
from fastnoise.cli.options import (
    Decorator,
    Noise,
    bad_lines_option,
    column_option,
    field_option,
    format_option,
    noise_options,
    stats_option,
    workers_option,
)
from fastnoise.cli.progress import step_progress
from fastnoise.cli.systems import SystemsCommand, read_systems, system_options
from fastnoise.corpus.io.file_types import JSON, check_output_name
from fastnoise.corpus.io.lines import read_lines
from fastnoise.corpus.io.output import check_outputs, write_text
from fastnoise.errors import FastnoiseError, UsageError, printable

if TYPE_CHECKING:
    from fastnoise.evaluate import Judge, NoisySets
    from fastnoise.evaluate.gate import Limit
    from fastnoise.evaluate.run import System

CACHE = "translations.sqlite"
_SETS = ("variants", "real", "rates", "column", "bad_lines", "sample")


def _real(_: click.Context, __: click.Parameter, values: Sequence[str]) -> dict[str, str]:
    texts = {}
    for value in values:
        unnamed = "=" not in value or os.path.exists(value)
        name, path = ("real", value) if unnamed else value.split("=", 1)
        if name in texts:
            raise click.BadParameter(f"two texts are named {name!r}; write NAME=PATH for each.")
        texts[name] = path
    return texts


def _rates(_: click.Context, __: click.Parameter, values: Sequence[str]) -> list[float]:
    return [_number(rate) for value in values if value for rate in value.split(",")]


def _limits(_: click.Context, option: click.Parameter, values: Sequence[str]) -> list[Limit]:
    from fastnoise.evaluate.gate import Limit
    from fastnoise.evaluate.metric import BLEU, TER_10NT

    limits = []
    for value in values:
        if not (metric := {"max_ter": TER_10NT, "max_bleu_drop": BLEU.drop}.get(option.name or "")):
            quality, value = value.partition("=")[::2]
        noise, most = value.rpartition("=")[::2]
        name = metric.name if metric else f"{quality}-drop"
        limits.append(Limit(name, noise or None, _number(most)))
    return limits


def _number(text: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise click.BadParameter(f"{text!r} is not a number.")


def _limit_option(flag: str, metavar: str, text: str) -> Decorator:
    return click.option(flag, metavar=metavar, multiple=True, callback=_limits, help=text)


@click.command(
    "evaluate",
    cls=SystemsCommand,
    short_help="Measure how robust MT systems are, and compare them.",
)
@click.argument("source")
@click.option("-o", "--output", metavar="DIR", help="The folder for results and the report.")
@click.option("--reference", metavar="PATH", multiple=True, help="A human translation of SOURCE.")
@click.option(
    "--target-lang",
    metavar="CODE",
    help="The language of the translations: for models, and to split zh, ja and ko into words.",
)
@system_options
@click.option("--sample", type=int, metavar="N", help="Take N sentences, chosen by the seed.")
@click.option("--dry-run", is_flag=True, help="Only say how many lines each system would get.")
@click.option("--fresh", is_flag=True, help="Translate again instead of using what is kept.")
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
    multiple=True,
    callback=_rates,
    help="Also edit these shares of the words, and plot quality against them.",
)
@noise_options(types="all")
@click.option(
    "--resamples", metavar="N", default=1000, show_default=True, help="Bootstrap resamples."
)
@_limit_option(
    "--max-ter",
    "[NOISE=]N",
    "Exit with 1 if a system's 10NT-TER is over N (by default, its mean over the types).",
)
@_limit_option("--max-bleu-drop", "[NOISE=]N", "The same for the drop in BLEU.")
@_limit_option("--max-drop", "METRIC=[NOISE=]N", "The same for the drop in chrf or a --metric.")
@click.option(
    "--no-worse-than",
    metavar="PATH",
    help="Exit with 1 on a significant loss against an earlier run's folder or results.json.",
)
@click.option(
    "--gate-on",
    metavar="METRIC",
    multiple=True,
    help="What --no-worse-than compares.  [default: 10nt-ter]",
)
@field_option
@other_field_option("reference")
@other_field_option("real")
@format_option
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

    _check(options)
    noiser = None if options["real_only"] else noise.noiser()
    _check_paths([source, *noise.files, *(noiser._files if noiser else ())], options)
    text = _read_fields(source, options)
    chosen = {name: options[name] for name in _SETS}
    sets = NoisySets(text, noiser, seed=noise.arguments["seed"], **chosen)
    lang = noise.arguments["lang"]
    if noiser and os.path.isfile(lang):
        lang = noiser._settings.language.name
    systems, metrics = read_systems(options, lang)
    if options["stats"] and not options["dry_run"]:
        write_text(options["stats"], json.dumps(sets.stats(), ensure_ascii=False, indent=2) + "\n")
    if options["export"]:
        _export(sets, options["export"])
    else:
        _evaluate(sets, systems, metrics, noise, options)


def _check(options: dict[str, Any]) -> None:
    """Find out now, not after the translating, whether the options go together."""
    export, folder = options["export"], options["output"]
    has_systems = bool(click.get_current_context().meta["kinds"])
    if export and (has_systems or folder or options["dry_run"]):
        raise UsageError("--export only writes the lines to translate; leave out -o and systems.")
    if not export and not has_systems:
        raise UsageError(
            "Name a system with --system, --marian, --hf, --chat or --saved, or give --export PATH."
        )
    if not export and not folder and not options["dry_run"]:
        raise UsageError("Give -o DIR, the folder for the results.")
    if options["real_only"] and (
        options["rates"] or not (options["real"] or options["real_field"])
    ):
        raise UsageError("--real-only needs --real PATH, and cannot go with --rates.")
    if options["gate_on"] and not options["no_worse_than"]:
        raise UsageError("--gate-on needs --no-worse-than PATH.")
    if folder == "-" or (folder and os.path.exists(folder) and not os.path.isdir(folder)):
        raise UsageError(f"-o needs a folder, which {folder} is not.")


def _read_fields(source: str, options: dict[str, Any]) -> str | list[str]:
    """Put lines in place of the files of records. A field without a file is one of SOURCE's."""
    field, format = options["field"], options["format"]
    reference, real = options["reference_field"], options["real_field"]
    references = options["reference"] or [source] * bool(reference)
    options["reference"] = [text_of(path, reference or field, format) for path in references]
    texts = options["real"] or ({"real": source} if real else {})
    options["real"] = {name: text_of(path, real or field, format) for name, path in texts.items()}
    return text_of(source, field, format)


def _check_paths(inputs: list[str], options: dict[str, Any]) -> None:
    from fastnoise.report import FILES

    inputs += [*options["reference"], *options["real"].values()]
    inputs += [path for _, *paths in options["saved"] for path in paths]
    inputs += filter(os.path.isfile, (path for _, path in options["depends"]))
    inputs += filter(None, [options["no_worse_than"]])
    outputs = [options["export"], options["stats"]]
    if options["output"]:
        outputs += (os.path.join(options["output"], name) for name in (*FILES, CACHE))
    if options["stats"]:
        check_output_name(options["stats"], JSON)
    check_outputs(list(filter(None, outputs)), inputs)


def _evaluate(
    sets: NoisySets,
    systems: Mapping[str, System],
    metrics: Mapping[str, Judge],
    noise: Noise,
    options: dict[str, Any],
) -> None:
    from fastnoise.evaluate import costs, evaluate
    from fastnoise.evaluate.gate import Gate
    from fastnoise.evaluate.metric import metrics_for
    from fastnoise.report import print_summary, write_reports

    limits = [*options["max_ter"], *options["max_bleu_drop"], *options["max_drop"]]
    gate = Gate(limits, options["no_worse_than"], options["gate_on"])
    own = {name: judge.higher_is_better for name, judge in metrics.items()}
    gate.check(sets, list(systems), metrics_for(bool(options["reference"]), own))
    folder = Path(options["output"] or "")
    keeping = {"cache": options["output"] and folder / CACHE, "fresh": options["fresh"]}
    for name, cost in costs(sets, systems, **keeping).items():
        again = f", and {cost.again:,} once more as a check" * bool(cost.again)
        _say(f"{name}: will be sent {cost.new:,} new lines{again}")
    if options["dry_run"]:
        return
    folder.mkdir(parents=True, exist_ok=True)
    with step_progress() as progress:
        results = evaluate(
            sets,
            systems,
            references=options["reference"],
            metrics=metrics,
            tokenized=noise.arguments["tokenized"],
            seed=noise.arguments["seed"],
            progress=progress,
            **keeping,
            **{name: options[name] for name in ("target_lang", "resamples", "workers")},
        )
    write_reports(results, folder)
    for name, reused in results.reused.items():
        _say(f"{name}: {len(sets.inputs) - reused:,} lines translated, {reused:,} kept from before")
    try:
        print_summary(results)
        _say(f"Report: {folder / 'report.html'}")
    finally:
        # The gate holds even when the reader of the summary has gone.
        if failed := gate.failures(results):
            raise FastnoiseError("; ".join(failed) + ".")


def _export(sets: NoisySets, path: str) -> None:
    # Translations of the old lines may exist, and would be paired with the new ones.
    is_taken = os.path.isfile(path) and os.path.getsize(path)
    if is_taken and read_lines(path, verbatim=True) != sets.inputs:
        raise UsageError(f"{path} holds other lines; delete it with its translations, or rename.")
    sets.export(path)
    _say(
        f"Wrote {len(sets.inputs):,} lines. Translate them, then run this command with "
        f"--saved NAME {path} TRANSLATION -o DIR in place of --export."
    )


def _say(text: str) -> None:
    click.echo(printable(text), err=True)
