"""Time and memory of `fastnoise evaluate` beyond the translating."""

import random
import time
import zlib
from pathlib import Path

from sacrebleu.metrics import BLEU, CHRF, TER

from bench.page import section, table
from bench.setting import FASTNOISE, Setting
from bench.timing import measure
from fastnoise import Lexicon, Noiser
from fastnoise.corpus.io.lines import read_lines, write_lines
from fastnoise.evaluate import NoisySets

SENTENCES = 2000
SYSTEMS = {"weak": 0.25, "strong": 0.12}
PEER_SAMPLE = 300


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


def sacrebleu_seconds(sets: NoisySets, references: list[str], output: list[str]) -> float:
    """CPU time that sacreBLEU needs for the scores of one noisy line, on a sample."""
    grid = sets.fill(dict(zip(sets.inputs, output, strict=True)))
    rows = random.Random(1).sample(range(len(grid)), min(len(grid), PEER_SAMPLE))
    clean, noisy = list(grid[rows, 0]), list(grid[rows, 1])
    wanted = [[references[row] for row in rows]]
    start = time.process_time()
    TER(normalized=True, case_sensitive=True).corpus_score(noisy, [clean])
    BLEU().corpus_score(noisy, [clean])
    BLEU().corpus_score(clean, [noisy])
    BLEU().corpus_score(noisy, wanted)
    CHRF().corpus_score(noisy, wanted)
    return (time.process_time() - start) / len(rows)


def prepare(setting: Setting, work: Path) -> tuple[list[object], NoisySets, list[str]]:
    """Return the command's arguments, its texts and its references."""
    size = setting.size(SENTENCES)
    work.mkdir()
    news = setting.data / "wmt-dev" / "newsdev2017.lv-en"
    references = read_lines(f"{news}.en")[:size]
    write_lines(work / "source", read_lines(f"{news}.lv")[:size])
    write_lines(work / "reference", references)
    Lexicon.count([setting.data / "ud" / "text.lv"], "lv", min_count=2).save(work / "lexicon")
    sets = NoisySets(work / "source", Noiser("lv", "all", lexicon=work / "lexicon"))
    sets.export(work / "inputs")
    command: list[object] = ["evaluate", work / "source", "--lang", "lv"]
    command += ["--lexicon", work / "lexicon", "--reference", work / "reference"]
    for name, damage in SYSTEMS.items():
        write_lines(work / name, simulate(sets, references, damage))
        command += ["--saved", name, work / "inputs", work / name]
    return [*command, "-o", work / "out"], sets, references


def report(setting: Setting) -> str:
    work, size, runs = setting.work / "evaluate", setting.size(SENTENCES), setting.runs(3)
    command, sets, references = prepare(setting, work)
    wall, cpu, memory = measure({"evaluate": [FASTNOISE, *command]}, runs)["evaluate"]
    scored = len(SYSTEMS) * len(sets.inputs)
    peer = scored * sacrebleu_seconds(sets, references, read_lines(work / "strong"))
    row = [f"{wall:.1f}", f"{cpu:.1f}", f"{memory:.0f}", f"{peer:,.0f}", f"{peer / cpu:.0f}"]
    return section(
        "Evaluation",
        f"`fastnoise evaluate` on {size:,} Latvian news sentences, {len(sets.names('type'))} "
        f"types, {sets.variants} variants, two systems, references and 1,000 resamples, from saved "
        f"translations to finished reports. The {scored:,} translations are the references with "
        "random damage, so that nearly all differ. sacreBLEU's time is for the same scores without "
        f"intervals, scaled up from {PEER_SAMPLE} lines. Medians of {runs} runs.",
        table(["Wall, s", "CPU, s", "Memory, MB", "sacreBLEU's CPU, s", "Times as fast"], [row]),
    )
