"""Time and memory of `fastnoise evaluate` beyond the translating."""

import cProfile
import pstats
import random
import sys
import time
import zlib
from pathlib import Path

from sacrebleu.metrics import BLEU, CHRF, TER

from bench.timing import measure
from fastnoise import Lexicon, Noiser
from fastnoise.corpus.lines import read_lines, write_lines
from fastnoise.evaluate import NoisySets, Saved, evaluate
from fastnoise.report import write_reports

SENTENCES = 2000
SYSTEMS = {"weak": 0.25, "strong": 0.12}
PEER_SAMPLE = 300
STEPS = {
    "chrF counts": [("chrf.py", "chrf_counts")],
    "BLEU and CONSIS counts": [("bleu.py", "bleu_counts"), ("bleu.py", "consis_counts")],
    "tokenising for BLEU": [("bleu.py", "encode")],
    "TER": [("scoring.py", "_ter")],
    "making the noise": [("sets.py", "__init__")],
    "reading the translations": [("saved.py", "arrange")],
    "bootstrap": [("bootstrap.py", "resampled_sums"), ("scoring.py", "metrics")],
    "reports": [("files.py", "write_reports")],
}


def simulate(sets: NoisySets, references: list[str], damage: float) -> list[str]:
    """Stand-in translations: the reference with words replaced, dropped and moved at random.

    Hardly any two are equal, so every one has to be scored. A real system repeats itself more.
    """
    vocabulary = " ".join(references).split()
    translations = {}
    for lines, reference in zip(sets.grid, references, strict=True):
        for line in lines:
            chance = random.Random(zlib.crc32(f"{damage}{line}".encode()))
            words = [
                chance.choice(vocabulary) if chance.random() < damage else word
                for word in reference.split()
                if chance.random() > damage / 4
            ]
            at = chance.randrange(len(words) + 1)
            translations[line] = " ".join(words[:at] + words[at + 2 :] + words[at : at + 2])
    return [translations[line] for line in sets.inputs]


def make_sets(work: Path) -> NoisySets:
    return NoisySets(work / "source", Noiser("lv", "all", lexicon=work / "lexicon"))


def shares_of_time(work: Path) -> dict[str, float]:
    with cProfile.Profile() as profile:
        systems = {name: Saved((work / "inputs", work / name)) for name in SYSTEMS}
        results = evaluate(make_sets(work), systems, references=[work / "reference"], workers=1)
        write_reports(results, work / "profiled")
    timings = pstats.Stats(profile).stats  # type: ignore[attr-defined]
    total = sum(timing[2] for timing in timings.values())
    spent = {
        (Path(file).name, function): timing[3]
        for (file, _, function), timing in timings.items()
        if "fastnoise" in file
    }
    shares = {step: sum(spent[key] for key in keys) / total for step, keys in STEPS.items()}
    return shares | {"the rest": 1 - sum(shares.values())}


def sacrebleu_seconds(sets: NoisySets, references: list[str], output: list[str]) -> float:
    """CPU time that sacreBLEU needs for the scores of one noisy line, on a sample."""
    grid = sets.fill(dict(zip(sets.inputs, output, strict=True)))
    rows = random.Random(1).sample(range(len(grid)), PEER_SAMPLE)
    clean, noisy = list(grid[rows, 0]), list(grid[rows, 1])
    wanted = [[references[row] for row in rows]]
    start = time.process_time()
    TER(normalized=True, case_sensitive=True).corpus_score(noisy, [clean])
    BLEU().corpus_score(noisy, [clean])
    BLEU().corpus_score(clean, [noisy])
    BLEU().corpus_score(noisy, wanted)
    CHRF().corpus_score(noisy, wanted)
    return (time.process_time() - start) / PEER_SAMPLE


def report(data: Path, work: Path, runs: int = 3) -> str:
    work = work / "evaluate"
    work.mkdir(parents=True, exist_ok=True)
    news = data / "wmt-dev" / "newsdev2017.lv-en"
    references = read_lines(f"{news}.en")[:SENTENCES]
    write_lines(work / "source", read_lines(f"{news}.lv")[:SENTENCES])
    write_lines(work / "reference", references)
    Lexicon.count([data / "ud" / "text.lv"], "lv", min_count=2).save(work / "lexicon")
    sets = make_sets(work)
    sets.export(work / "inputs")
    command = [sys.executable, "-m", "fastnoise", "evaluate", f"{work}/source", "--lang", "lv"]
    command += ["--lexicon", f"{work}/lexicon", "--reference", f"{work}/reference"]
    for name, damage in SYSTEMS.items():
        write_lines(work / name, simulate(sets, references, damage))
        command += ["--saved", name, f"{work}/inputs", f"{work}/{name}"]
    timing = measure({"evaluate": [*command, "-o", f"{work}/out"]}, runs)["evaluate"]
    scored = len(SYSTEMS) * len(sets.inputs)
    peer = scored * sacrebleu_seconds(sets, references, read_lines(work / "strong"))
    steps = "".join(f"| {step} | {share:.0%} |\n" for step, share in shares_of_time(work).items())
    return (
        "## Evaluation\n\n"
        f"`fastnoise evaluate` on {SENTENCES:,} Latvian news sentences, {len(sets.names('type'))} "
        f"types, {sets.variants} variants, two systems, references and 1,000 resamples, from saved "
        f"translations to finished reports. The {scored:,} translations are the references with "
        "random damage, so that nearly all differ. sacreBLEU's time is for the same scores without "
        f"intervals, scaled up from {PEER_SAMPLE} lines.\n\n"
        "| Wall, s | CPU, s | Peak memory, MB | sacreBLEU's CPU, s | Ratio |\n"
        "|---:|---:|---:|---:|---:|\n"
        f"| {timing.wall:.1f} | {timing.cpu:.1f} | {timing.memory:.0f} | {peer:,.0f} "
        f"| {peer / timing.cpu:.0f} |\n\n"
        f"| Step | Share of the time under cProfile |\n|---|---:|\n{steps}"
    )
