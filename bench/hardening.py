"""Rewrite the table of docs/hardening.md: python -m bench.hardening DATA FOLDER [RUN]...

It hardens t5-small with each noise, which takes about two hours of two cores. FOLDER keeps the
models and the translations, so it resumes. With runs named, only those are made, and not the table.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from transformers import AutoModelForSeq2SeqLM

from bench.page import table
from bench.performance import rewrite
from bench.setting import FASTNOISE, ROOT, run
from fastnoise.corpus.io.lines import read_lines
from fastnoise.evaluate import HuggingFace
from fastnoise.evaluate.cache.answers import Answers, Cache
from fastnoise.metrics.bleu import Words, bleu, bleu_counts
from fastnoise.metrics.bootstrap import interval, resampled_sums

MODEL = "google-t5/t5-small"
ORIGINAL = "original"
RUNS = {
    "control": ("None (the control)", 500, "--prob=0"),
    "paper": ("`paper`", 4000, "--types=paper"),
    "robust": ("`robust`, the default", 4000, "--types=robust"),
    "log": ("`robust` and rules from the raw log", 4000, "--types=robust,{folder}/log.toml=12"),
    "rocs": ("`robust` and rules from corrections", 4000, "--types=robust,{folder}/rocs.toml=12"),
    "long": ("`robust` and rules from the raw log", 8000, "--types=robust,{folder}/log.toml=12"),
}


def fit_rules(data: Path, folder: Path) -> None:
    typed, corrected = (data / f"real-noise/rocs.train.{it}.en" for it in ("noisy", "clean"))
    guessed = ["--clean", data / "en-fr/train.en.gz", "--lexicon=wordfreq"]
    for name, given in {"rocs.toml": [corrected], "log.toml": guessed}.items():
        if not (folder / name).exists():
            run(FASTNOISE, "fit", typed, *given, "--lang=en", "-o", folder / name)


def hardened(name: str, data: Path, folder: Path) -> Path | str:
    if name == ORIGINAL:
        return MODEL
    if not (folder / name / "config.json").exists():
        (_, sentences, noise), start = RUNS[name], time.monotonic()
        options = ["--lang=en", "--target-lang=fr", f"--sentences={sentences}", "-o", folder / name]
        text = data / "en-fr/train.en.gz"
        print(run(FASTNOISE, "harden", MODEL, text, noise.format(folder=folder), *options).decode())
        print(f"[{name}: {(time.monotonic() - start) / 60:.1f} min]", flush=True)
    return MODEL if has_same_weights(folder / name) else folder / name


def has_same_weights(model: Path) -> bool:
    old, new = (AutoModelForSeq2SeqLM.from_pretrained(it).state_dict() for it in (MODEL, model))
    return all(old[name].equal(new[name]) for name in old)


def draws(name: str, data: Path, folder: Path) -> dict[str, np.ndarray]:
    """Return BLEU on each test set, and then on its resamples, which all models share."""
    typed, corrected, french = (
        read_lines(data / f"real-noise/rocs.test.{it}")
        for it in ("noisy.en", "clean.en", "reference.fr")
    )
    everyday, its_french = (read_lines(data / f"en-fr/test.{it}") for it in ("en", "fr"))
    system = HuggingFace(hardened(name, data, folder), source_lang="en", target_lang="fr", beams=1)
    cache = folder / "report/translations.sqlite"  # where `evaluate -o FOLDER/report` finds them
    answers, words, found = Answers(name, system, Cache(cache), lambda *_: None), Words("fr"), {}
    answers.open()
    translations = answers.get([*typed, *corrected, *everyday])
    for label, (lines, references) in {
        "typed": (typed, french),
        "corrected": (corrected, french),
        "clean": (corrected + everyday, french + its_french),
    }.items():
        counts = [
            bleu_counts([words.encode(translations[line])], [words.encode(reference)])[0]
            for line, reference in zip(lines, references, strict=True)
        ]
        found[label] = bleu(resampled_sums({label: np.array(counts, float)}, 1000, 1)[label])
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("runs", nargs="*", help=", ".join([ORIGINAL, *RUNS]))
    given = parser.parse_args()
    data, folder = given.data.resolve(), given.folder.resolve()
    fit_rules(data, folder)
    old = draws(ORIGINAL, data, folder)
    rows = [["t5-small itself", "", f"{old['typed'][0]:.1f}", "", f"{old['clean'][0]:.1f}"]]
    for name in (it for it in RUNS if it in (given.runs or RUNS)):
        (label, sentences, _), new = RUNS[name], draws(name, data, folder)
        gain, change = (new[it] - old[it] for it in ("typed", "clean"))
        share = interval(100 * gain / (old["corrected"] - old["typed"]))
        cells = ["{:+.1f} [{:.1f}, {:.1f}]".format(*interval(it)) for it in (gain, change)]
        rows.append(
            [label, f"{sentences:,}", cells[0], "{:.0f} [{:.0f}, {:.0f}]".format(*share), cells[1]]
        )
    heads = ["Noise", "Sentences", "BLEU on real text", "Loss won back, %", "BLEU on clean text"]
    print(text := table(heads, rows))
    if not given.runs:
        rewrite(ROOT / "docs/hardening.md", "evidence", text)


if __name__ == "__main__":
    main()
