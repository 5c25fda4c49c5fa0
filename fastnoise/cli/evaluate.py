"""fastnoise evaluate: how robust translation systems are, and which is better."""

import json
import math
import os
import shlex
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from fastnoise.cli import options as shared
from fastnoise.cli import process
from fastnoise.cli import systems as named
from fastnoise.cli.command import Command
from fastnoise.cli.declare import flag, value, values
from fastnoise.cli.progress import step_progress
from fastnoise.corpus import Corpus, Options, open_texts
from fastnoise.corpus.io.file_types import JSON, check_output_name
from fastnoise.corpus.io.output import check_outputs, write_text
from fastnoise.errors import FailedSystemError, FastnoiseError, UsageError, printable
from fastnoise.evaluate import Gate, Limit, NoisySets, Results, costs, evaluate
from fastnoise.evaluate.export import check_not_taken, export, labels_path
from fastnoise.evaluate.scoring.metric import BLEU, KEPT, TER_10NT
from fastnoise.evaluate.sets import CLEAN
from fastnoise.evaluate.translating import Translating
from fastnoise.fitting.progress import no_progress
from fastnoise.noise.by_language import ByLanguage, Noisers
from fastnoise.noise.noiser import Noiser

CACHE = "translations.sqlite"
_SETS = ("variants", "real", "rates", "column", "bad_lines", "sample", "lang_field")
_LIMITS = ("min_bleu", "min_kept", "max_ter", "max_bleu_drop", "max_drop")
_FAILURES_SHOWN = 10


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
    limits = []
    for text in typed:
        name, number = text.rpartition("=")[::2]
        if option.name == "min_bleu":
            limits.append(Limit(BLEU.name, name or CLEAN, least=_number(number)))
        elif option.name == "min_kept":
            if not 0 <= (least := _number(number.removesuffix("%"))) <= 100:
                raise click.BadParameter(f"{number!r} is not a percentage from 0 to 100.")
            limits.append(Limit(f"kept-{name.lower()}" if name else KEPT.name, None, least=least))
        elif option.name == "max_drop":
            quality, noise = name.partition("=")[::2]
            limits.append(Limit(f"{quality}-drop", noise or None, _number(number)))
        else:
            metric = TER_10NT if option.name == "max_ter" else BLEU.drop
            limits.append(Limit(metric.name, name or None, _number(number)))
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
@value("--target-lang", "CODE", "The language of the translations.")
@named.system_options
@values("--by", "FIELD", "Also give all figures for each value of a record's field, or by: length.")
@value("--sample", "N", "Take N sentences, chosen by the seed.", type=int)
@flag("--dry-run", "Only say how many lines each system would get.")
@flag("--resume", "Continue an interrupted run: no system has changed since it began.")
@values("--reuse", "NAME", "Reuse this command's or server's cache: it has not changed.")
@flag("--fresh", "Translate again, and replace what is cached.")
@value("--export", "PATH", "Only write the lines to translate elsewhere, for --saved.")
@values("--real", "[NAME=]PATH", "Real noisy text, parallel to SOURCE.", callback=_real)
@flag("--real-only", "Make no noise; score the real text alone.")
@value("--variants", "N", "Variants per sentence and type.", default=10)
@values("--rates", "R,R,...", "Also edit these shares of the words, for a plot.", callback=_rates)
@shared.noise(types="all", by_language=True)
@value("--resamples", "N", "Bootstrap resamples.", default=1000)
@value("--no-worse-than", "PATH", "Fail on any significant loss against this earlier run.")
@values("--gate-on", "METRIC", "Let --no-worse-than compare only these metrics.")
@_limit("--min-bleu", "[NOISE=]N", "Fail if BLEU (by default, on clean text) is under N.")
@_limit(
    "--min-kept",
    "[KIND=]PERCENT",
    "Fail if fewer placeholders, tags, numbers, urls and terms are kept.",
)
@_limit("--max-ter", "[NOISE=]N", "Fail if 10NT-TER (by default, the mean over types) is over N.")
@_limit("--max-bleu-drop", "[NOISE=]N", "Fail if noise costs more BLEU than N.")
@_limit("--max-drop", "METRIC=[NOISE=]N", "The same for chrf or a --metric.")
@shared.lang_field
@shared.unknown_lang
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
    The exit status is 1 for a failed gate or bad input, 2 for bad usage, 3 for a crashed system.

    \b
    fastnoise evaluate test.lv --lang lv --reference test.en -o robustness \\
      --system 'old=./translate.sh old' --system 'new=./translate.sh new'
    """
    _check(options)
    noiser = None if options["real_only"] else _noiser(noise, options["lang_field"])
    limits = [limit for name in _LIMITS for limit in options[name]]
    gate = Gate(limits, options["no_worse_than"], options["gate_on"])
    _check_paths([source, *shared.files_among(noise), *(noiser.files if noiser else ())], options)
    text = _open_texts(source, options)
    chosen = {name: options[name] for name in _SETS}
    sets = NoisySets(text, noiser, seed=noise["seed"], sample_first=gate.sentences, **chosen)
    gate.prepare(sets)
    lang = noise["lang"] or next(iter(sets.languages))
    if isinstance(noiser, Noiser) and os.path.isfile(lang):
        lang = noiser.settings.language.name
    systems, before = named.read_systems(options, lang), named.read_normalisers(options)
    metrics = named.read_metrics(options)
    every = [*systems.values(), *metrics.values(), *(it for own in before.values() for it in own)]
    read = [path for each in every for path in each.files]
    check_outputs(_single_outputs(options), read)
    check_outputs(_folder_outputs(options), filter(os.path.isfile, read))
    if options["stats"] and not options["dry_run"]:
        write_text(options["stats"], json.dumps(sets.stats(), ensure_ascii=False, indent=2) + "\n")
    if options["export"]:
        _export(sets, before, options["export"])
        return
    running = {"before": before, "cache": options["output"] and Path(options["output"], CACHE)}
    running |= {name: options[name] for name in ("fresh", "resume", "reuse")}
    _say_costs(sets, systems, running)
    if not options["dry_run"]:
        scoring = {name: options[name] for name in ("by", "target_lang", "resamples", "workers")}
        scoring |= {name: noise[name] for name in ("tokenized", "seed")}
        scoring |= {"terms": None if noiser else noise["terms"], "metrics": metrics, "gate": gate}
        scoring |= {"source_lang": None if noiser else noise["lang"]}
        scoring |= {"references": options["reference"]}
        _report(_evaluate(sets, systems, running | scoring, options["output"]), options["output"])


def _noiser(noise: dict[str, Any], lang_field: str | None) -> Noisers:
    return ByLanguage(**noise) if lang_field else Noiser(**noise)


def _check(options: dict[str, Any]) -> None:
    """Find out now, not after the translating, whether the options go together."""
    exported, folder = options["export"], options["output"]
    has_systems = bool(named.system_kinds())
    if exported and (has_systems or folder or options["dry_run"]):
        raise UsageError("--export only writes the lines to translate; leave out -o and systems.")
    if not exported and not has_systems:
        raise UsageError(
            "Name a system with --system, --marian, --hf, --chat or --saved, or give --export PATH."
        )
    if not exported and not folder and not options["dry_run"]:
        raise UsageError("Give -o DIR, the folder for the results.")
    if options["real_only"] and (
        options["rates"] or not (options["real"] or options["real_field"])
    ):
        raise UsageError("--real-only needs --real PATH, and cannot go with --rates.")
    if exported and (unused := [it for it in ("by", "reuse", "resume") if options[it]]):
        raise UsageError(f"--export scores nothing; leave out --{unused[0].replace('_', '-')}.")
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
    first, *others = open_texts(texts, Options.among(options)._replace(lang_field=None))
    options["real"] = dict(zip(reals, others, strict=False))
    options["reference"] = others[len(reals) :]
    return first


def _check_paths(inputs: list[str], options: dict[str, Any]) -> None:
    inputs += [*options["reference"], *options["real"].values()]
    inputs += filter(None, [options["no_worse_than"]])
    if options["stats"]:
        check_output_name(options["stats"], JSON)
    check_outputs([*_single_outputs(options), *_folder_outputs(options)], inputs)


def _single_outputs(options: dict[str, Any]) -> list[str]:
    labels = options["export"] and labels_path(options["export"])
    return list(filter(None, [options["export"], labels, options["stats"]]))


def _folder_outputs(options: dict[str, Any]) -> list[str]:
    from fastnoise.report import FILES

    folder = options["output"]
    return [os.path.join(folder, name) for name in (*FILES, CACHE)] if folder else []


def _say_costs(sets: NoisySets, systems: dict[str, Any], running: dict[str, Any]) -> None:
    for name, cost in costs(sets, systems, **running).items():
        again = f", and {cost.again:,} once more to see if it varies" if cost.again else ""
        _say(f"{name}: will be sent {cost.new:,} new lines{again}")
        if cost.unused:
            _say(
                f"{name}: {cost.unused:,} cached lines are not used, since it may have changed. "
                f"If it has not, give --reuse {shlex.quote(name)}."
            )


def _evaluate(
    sets: NoisySets, systems: dict[str, Any], arguments: dict[str, Any], folder: str
) -> Results:
    from fastnoise.evaluate.report.files import write_crash

    write_crash(folder, "The evaluation did not finish.")  # for a kill, which leaves no time
    try:
        with step_progress() as progress:
            return evaluate(sets, systems, progress=progress, **arguments)
    except (FailedSystemError, KeyboardInterrupt, process.Terminated) as error:
        if isinstance(error, FailedSystemError):
            write_crash(folder, str(error))
        _say("To continue with the same systems, run this command again with --resume.")
        raise


def _report(results: Results, folder: str) -> None:
    from fastnoise.report import print_summary, write_reports

    write_reports(results, folder)
    for name, reused in results.reused.items():
        _say(f"{name}: {results.translated[name]:,} lines translated, {reused:,} from the cache")
    try:
        print_summary(results)
        _say(f"Report: {os.path.join(folder, 'report.html')}")
    finally:
        # The gate holds even when the reader of the summary has gone.
        if gate := results.gate:
            for note in gate.notes:
                _say(f"Note: {note}")
            if failed := [check.message for check in gate.failed]:
                more = ["and more; the report has all"] if failed[_FAILURES_SHOWN:] else []
                raise FastnoiseError("\n  ".join([gate.headline, *failed[:_FAILURES_SHOWN], *more]))
            _say(gate.headline)


def _export(sets: NoisySets, before: dict[str, Any], path: str) -> None:
    normalised = Translating(sets, {}, before, None, no_progress).normalise()
    check_not_taken(sets, path, normalised)
    lines, labels = export(sets, path, normalised), labels_path(path)
    _say(
        f"Wrote {lines:,} lines{f', and their labels to {labels}' if labels else ''}. Translate "
        f"them, then run this command with --saved NAME {path} TRANSLATION -o DIR in place of "
        "--export."
    )


def _say(text: str) -> None:
    click.echo(printable(text), err=True)
