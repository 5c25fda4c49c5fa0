"""fastnoise evaluate: how robust translation systems are, and which is better."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fastnoise.cli import options as shared
from fastnoise.cli.command import Command
from fastnoise.cli.declare import flag, value, values
from fastnoise.cli.progress import step_progress
from fastnoise.cli.systems import read_systems, system_kinds, system_options
from fastnoise.corpus import Corpus, Options, open_texts
from fastnoise.corpus.io.file_types import JSON, check_output_name
from fastnoise.corpus.io.lines import read_lines
from fastnoise.corpus.io.output import check_outputs, write_text
from fastnoise.errors import FastnoiseError, UsageError, printable
from fastnoise.noise.noiser import Noiser

if TYPE_CHECKING:
    from fastnoise.evaluate import Judge, NoisySets
    from fastnoise.evaluate.gate.gate import Limit
    from fastnoise.evaluate.run import System

CACHE = "translations.sqlite"
_SETS = ("variants", "real", "rates", "column", "bad_lines", "sample")


def _real(_: click.Context, __: click.Parameter, typed: Sequence[str]) -> dict[str, str]:
    texts = {}
    for text in typed:
        unnamed = "=" not in text or os.path.exists(text)
        name, path = ("real", text) if unnamed else text.split("=", 1)
        if name in texts:
            raise click.BadParameter(f"two texts are named {name!r}; write NAME=PATH for each.")
        texts[name] = path
    return texts


def _rates(_: click.Context, __: click.Parameter, typed: Sequence[str]) -> list[float]:
    return [_number(rate) for text in typed if text for rate in text.split(",")]


def _limits(_: click.Context, option: click.Parameter, typed: Sequence[str]) -> list[Limit]:
    from fastnoise.evaluate.gate.gate import Limit
    from fastnoise.evaluate.scoring.metric import BLEU, TER_10NT

    limits = []
    for text in typed:
        if not (metric := {"max_ter": TER_10NT, "max_bleu_drop": BLEU.drop}.get(option.name or "")):
            quality, text = text.partition("=")[::2]
        noise, most = text.rpartition("=")[::2]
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


_limit = partial(values, callback=_limits)


@click.command(cls=Command, short_help="Measure how robust MT systems are, and compare them.")
@click.argument("source")
@value("-o --output", "DIR", "The folder for results and the report.")
@values("--reference", "PATH", "A human translation of SOURCE.")
@value("--target-lang", "CODE", "For models, and to split zh, ja and ko translations into words.")
@system_options
@value("--sample", "N", "Take N sentences, chosen by the seed.", type=int)
@flag("--dry-run", "Only say how many lines each system would get.")
@flag("--fresh", "Translate again instead of using what is kept.")
@value("--export", "PATH", "Only write the lines to translate, for --saved.")
@values("--real", "[NAME=]PATH", "Real noisy text, parallel to SOURCE.", callback=_real)
@flag("--real-only", "Make no noise; score the real text alone.")
@value("--variants", "N", "Variants per sentence and type.", default=10)
@values("--rates", "R,R,...", "Also edit these shares of the words, for a plot.", callback=_rates)
@shared.noise(types="all")
@value("--resamples", "N", "Bootstrap resamples.", default=1000)
@_limit("--max-ter", "[NOISE=]N", "Exit with 1 if a 10NT-TER (by default, the mean) is over N.")
@_limit("--max-bleu-drop", "[NOISE=]N", "The same for the drop in BLEU.")
@_limit("--max-drop", "METRIC=[NOISE=]N", "The same for the drop in chrf or a --metric.")
@value("--no-worse-than", "PATH", "Exit with 1 on a significant loss against this earlier run.")
@values("--gate-on", "METRIC", "What --no-worse-than compares.  [default: 10nt-ter]")
@shared.field
@shared.other_field("reference")
@shared.other_field("real")
@shared.format
@shared.column
@shared.bad_lines
@shared.stats
@shared.workers
def command(source: str, noise: dict[str, Any], **options: Any) -> None:
    """Measure how noise changes translations, and compare systems.

    Every system translates SOURCE and the same noisy variants of it, and is compared with the
    first one named. The options for systems, references, real text and limits can be repeated.

    \b
    fastnoise evaluate test.lv --lang lv --reference test.en -o robustness \\
      --system 'old=./translate.sh old' --system 'new=./translate.sh new'
    """
    from fastnoise.evaluate import NoisySets

    _check(options)
    noiser = None if options["real_only"] else Noiser(**noise)
    if noiser and options["no_worse_than"]:
        from fastnoise.evaluate.gate.baseline import Earlier

        noiser = Earlier(options["no_worse_than"]).comparable(noiser)
    _check_paths([source, *shared.files_among(noise), *(noiser.files if noiser else ())], options)
    text = _open_texts(source, options)
    chosen = {name: options[name] for name in _SETS}
    sets = NoisySets(text, noiser, seed=noise["seed"], **chosen)
    lang = noise["lang"]
    if noiser and os.path.isfile(lang):
        lang = noiser.settings.language.name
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
    has_systems = bool(system_kinds())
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


def _open_texts(source: str, options: dict[str, Any]) -> Corpus:
    """Put corpora in the place of the paths. A field without a file is one of SOURCE's."""
    reference, real = options["reference_field"], options["real_field"]
    references = options["reference"] or ([source] if reference else [])
    reals = options["real"] or ({"real": source} if real else {})
    texts = [(source, None), *((it, real) for it in reals.values())]
    texts += [(path, reference) for path in references]
    first, *others = open_texts(texts, Options.among(options))
    options["real"] = dict(zip(reals, others, strict=False))
    options["reference"] = others[len(reals) :]
    return first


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
    noise: dict[str, Any],
    options: dict[str, Any],
) -> None:
    from fastnoise.evaluate import costs, evaluate
    from fastnoise.evaluate.gate.gate import Gate
    from fastnoise.evaluate.scoring.metric import metrics_for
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
            tokenized=noise["tokenized"],
            seed=noise["seed"],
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
