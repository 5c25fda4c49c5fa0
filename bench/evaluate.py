"""Time and memory of `fastnoise evaluate` beyond the translating."""

import csv
import json
import random
import time
import zlib
from pathlib import Path

from sacrebleu.metrics import BLEU, CHRF, TER

from bench.page import section, table
from bench.setting import FASTNOISE, Setting, run
from bench.timing import measure
from fastnoise import Lexicon, Noiser
from fastnoise.corpus.io.lines import read_lines, write_lines

SENTENCES = 3000
SYSTEMS = {"weak": 0.25, "strong": 0.12}
PEER_SAMPLE = 300
# It takes no time itself, and changes most lines: it fixes some errors and makes others.
NORMALISER = "weak=sed -e s/aa/ā/g -e s/ee/ē/g -e s/ii/ī/g -e s/ļ/l/g"
ROWS_IN_RELEASE = """
import json, sys
from fastnoise import Noiser
from fastnoise.evaluate import NoisySets
clean, typed = ([json.loads(it)[key] for it in open(sys.argv[1])] for key in ("text", "typed"))
sets = NoisySets(clean, Noiser("lv", "all", lexicon=sys.argv[2]), real={"real": typed})
rows = {line: row for row, lines in enumerate(sets.grid) for line in lines}
print(*map(rows.get, sets.inputs))
"""


def simulate(line: str, reference: str, vocabulary: list[str], damage: float) -> str:
    """Return the reference with words replaced, dropped and moved at random.

    Hardly any two translations are equal, so each has to be scored. A real system repeats itself.
    """
    chance = random.Random(zlib.crc32(f"{damage}{line}".encode()))
    words = [
        chance.choice(vocabulary) if chance.random() < damage else word
        for word in reference.split()
        if chance.random() > damage / 4
    ]
    at = chance.randrange(len(words) + 1)
    return " ".join(words[:at] + words[at + 2 :] + words[at : at + 2])


def sacrebleu_seconds(noisy: list[str], clean: list[str], references: list[str]) -> float:
    """Return the CPU time that sacreBLEU needs for the scores of one noisy line."""
    start = time.process_time()
    TER(normalized=True, case_sensitive=True).corpus_score(noisy, [clean])
    BLEU().corpus_score(noisy, [clean])
    BLEU().corpus_score(clean, [noisy])
    BLEU().corpus_score(noisy, [references])
    CHRF().corpus_score(noisy, [references])
    return (time.process_time() - start) / len(noisy)


def write_test_set(setting: Setting, work: Path) -> tuple[list[object], list[str]]:
    """Return the options that name the texts, and the references."""
    size = setting.size(SENTENCES)
    stems = setting.data / "wmt-dev/newsdev2017.lv-en", setting.data / "ntrex/ntrex"
    source, references = (
        [line for stem in stems for line in read_lines(f"{stem}.{side}")][:size]
        for side in ("lv", "en")
    )
    lexicon = Lexicon.count([setting.data / "ud/text.lv"], "lv", min_count=2)
    lexicon.save(work / "lexicon")
    typed = Noiser("lv", "robust", 2, lexicon=lexicon).batch(source)
    records = (
        {"text": line, "typed": noisy, "english": reference, "topic": f"topic {number % 10}"}
        for number, (line, noisy, reference) in enumerate(
            zip(source, typed, references, strict=True)
        )
    )
    write_lines(work / "test.jsonl", map(json.dumps, records))
    write_lines(work / "terms", ["Rīga\tRiga", "Latvija\tLatvia", "Saeima", "eiro\teuro"])
    options: list[object] = [work / "test.jsonl", "--field=text", "--real-field=typed"]
    options += ["--reference-field=english", "--lang=lv", "--lexicon", work / "lexicon"]
    return options, references


def saved_systems(
    work: Path, name: str, export: list[object], references: list[str]
) -> tuple[list[object], int]:
    """Export the lines and translate them. Return the options for that, and the lines' number."""
    inputs, vocabulary = work / name, " ".join(references).split()
    run(*export, "--export", inputs)
    lines = read_lines(inputs, verbatim=True)
    if (labels := Path(f"{inputs}.labels.csv")).exists():
        with labels.open(encoding="utf-8-sig", newline="") as file:
            rows = [int(row["line"]) - 1 for row in csv.DictReader(file)]
    else:  # the last release labels nothing, but its own library knows the lines
        python = Path(str(export[0])).with_name("python")
        found = run(python, "-P", "-c", ROWS_IN_RELEASE, work / "test.jsonl", work / "lexicon")
        rows = list(map(int, found.split()))
    options: list[object] = []
    for system, damage in SYSTEMS.items():
        pairs = zip(lines, rows, strict=True)
        output = (simulate(line, references[row], vocabulary, damage) for line, row in pairs)
        write_lines(work / f"{name}.{system}", output)
        options += ["--saved", system, inputs, work / f"{name}.{system}"]
    return options, len(lines)


def report(setting: Setting) -> str:
    work, runs = setting.work / "evaluate", setting.runs(3)
    work.mkdir()
    texts, references = write_test_set(setting, work)
    old, plain = [setting.release, "evaluate", *texts], [FASTNOISE, "evaluate", *texts]
    sliced = [*plain, "--terms", work / "terms"]
    behind = [*sliced, "--before", NORMALISER]
    slices = ["--by=topic", "--by=length"]
    commands, lines = {}, {}
    for number, (name, command, more) in enumerate(
        [
            ("4b4fc8d, which has no diagnosis", old, []),
            ("With `--terms` and two `--by`", sliced, slices),
            ("The same with `--before`, which adds a third system", behind, slices),
        ]
    ):
        saved, lines[name] = saved_systems(work, f"lines{number}", command, references)
        commands[name] = [*command, *more, *saved, "-o", work / f"out{number}"]
    first = [*behind, *slices, *saved[:4], "-o", work / "out3"]
    commands["One system, and itself behind `--before`"] = first
    times = measure(commands, runs)
    sample = references[:PEER_SAMPLE]
    vocabulary = " ".join(references).split()
    noisy, clean = ([simulate(f"{n}{it}", it, vocabulary, 0.12) for it in sample] for n in "ab")
    scored = len(SYSTEMS) * list(lines.values())[1]
    peer = scored * sacrebleu_seconds(noisy, clean, sample)
    rows = [
        [name, f"{wall:.1f}", f"{memory:.0f}", f"{(page.stat().st_size / 1e6):.1f}"]
        for number, (name, (wall, _, memory)) in enumerate(times.items())
        for page in [work / f"out{number}/report.html"]
    ]
    return section(
        "Evaluation",
        f"`evaluate` from saved translations to finished reports: {len(references):,} Latvian news "
        "sentences with references, ten types, ten variants, a real text and two systems. The "
        f"{scored:,} translations are references with random damage, so nearly all differ. "
        f"sacreBLEU needs {peer:,.0f} CPU seconds for their scores alone, scaled up from "
        f"{PEER_SAMPLE} lines. Medians of {runs} runs.",
        table(["Run", "Wall, s", "Memory, MB", "report.html, MB"], rows),
    )
