"""How often the default gate fails an equally good system, and how large a loss it finds.

A simulated system writes the reference with some words wrong. How many depends on the sentence,
as it does for real systems, and which ones on the system's seed. Noise makes more of them wrong.
"""

import random
from itertools import permutations, product
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from bench.page import section, table
from bench.setting import Setting
from fastnoise import Lexicon, Noiser
from fastnoise.corpus.io.lines import read_lines
from fastnoise.evaluate import Gate, NoisySets, Results, evaluate
from fastnoise.evaluate.systems.function import Translate
from fastnoise.report import write_reports

SIZES = (300, 2000)
VARIANTS = 3
EQUAL_SYSTEMS, WORSE_SYSTEMS, BASELINES = 21, 5, 4
WRONG_WORDS, DISTURBED_LINES, DISTURBED_WORDS = 0.35, 0.6, 0.25
ONE_TYPE = "permute-letters"


class Loss(NamedTuple):
    """`more` is the share by which the errors on one noise grow."""

    noise: str
    more: float


LOSSES = [
    *(Loss("clean", more) for more in (0.04, 0.1)),
    *(Loss(ONE_TYPE, more) for more in (0.12, 0.3)),
    *(Loss("real", more) for more in (0.2, 0.55)),
]
NO_LOSS = Loss("", 0)


def system(sets: NoisySets, references: list[str], seed: int, loss: Loss) -> Translate:
    places = {
        line: (row, column.name)
        for column in reversed(sets.columns)
        for row, lines in enumerate(sets.grid[:, column.slots])
        for line in lines
    }

    def damage(words: list[str], share: float, chance: random.Random) -> list[str]:
        return [f"x{chance.randrange(999)}" if chance.random() < share else it for it in words]

    def factor(noise: str) -> float:
        return 1 + loss.more if noise == loss.noise else 1

    hardness = [2 * random.Random(row).betavariate(3, 3) for row in range(len(references))]
    clean = [
        damage(line.split(), WRONG_WORDS * hard * factor("clean"), random.Random(f"{seed} {row}"))
        for row, (line, hard) in enumerate(zip(references, hardness, strict=True))
    ]

    def translate(line: str) -> str:
        (row, noise), chance = places[line], random.Random(f"{seed} {line}")
        if noise == "clean" or chance.random() > DISTURBED_LINES:
            return " ".join(clean[row])
        return " ".join(damage(clean[row], DISTURBED_WORDS * hardness[row] * factor(noise), chance))

    return lambda lines: list(map(translate, lines))


def simulate(setting: Setting, size: int, work: Path) -> dict[Loss, tuple[float, float, int]]:
    """Return, for each loss, its size, the percentage of gates that failed, and their number."""
    news = setting.data / "wmt-dev/newsdev2017.lv-en"
    source, references = (read_lines(f"{news}.{side}")[:size] for side in ("lv", "en"))
    lexicon = Lexicon.count([setting.data / "ud/text.lv"], "lv", min_count=2)
    real = {"real": Noiser("lv", "robust", 2, lexicon=lexicon).batch(source)}
    sets = NoisySets(source, Noiser("lv", "all", lexicon=lexicon), variants=VARIANTS, real=real)

    def results(seed: int, loss: Loss = NO_LOSS) -> Results:
        systems = {"s": system(sets, references, seed, loss)}
        return evaluate(sets, systems, references=[references], resamples=100, diagnosis=False)

    equal = [results(seed) for seed in range(max(BASELINES, setting.size(EQUAL_SYSTEMS)))]
    gates = []
    for number, each in enumerate(equal):
        write_reports(each, work / f"{size}.{number}")
        gates.append(Gate(earlier=work / f"{size}.{number}"))
    failed = [bool(gates[a].failures(equal[b])) for a, b in permutations(range(len(equal)), 2)]
    found = {NO_LOSS: (0.0, 100 * fmean(failed), len(failed))}
    for number, loss in enumerate(LOSSES, 1):
        worse = [results(100 * number + n, loss) for n in range(setting.size(WORSE_SYSTEMS))]
        failed = [bool(gate.failures(it)) for gate, it in product(gates[:BASELINES], worse)]
        key = "s", loss.noise, "bleu" if loss.noise == "clean" else "10nt-ter"
        before, after = (fmean(it.score(*key).value for it in each) for each in (equal, worse))
        found[loss] = (abs(after - before), 100 * fmean(failed), len(failed))
    return found


def report(setting: Setting) -> str:
    small, large = (simulate(setting, max(30, setting.size(n)), setting.work) for n in SIZES)
    names = {
        "": "None: other random errors",
        "clean": "{:.1f} BLEU on clean text",
        ONE_TYPE: "{:.1f} 10NT-TER in one type",
        "real": "{:.1f} 10NT-TER on real text",
    }
    rows = [
        [names[loss.noise].format(size), f"{small[loss][1]:.0f}", f"{failed:.0f}"]
        for loss, (size, failed, _) in large.items()
    ]
    return section(
        "What the gate finds",
        "The percentage of simulated systems that fail `--no-worse-than`, with ten types, "
        f"{VARIANTS} variants, a real text and references (`bench/gate.py`). The first row has "
        f"{large[NO_LOSS][2]} pairs of {EQUAL_SYSTEMS} systems, and the others "
        f"{large[LOSSES[0]][2]} pairs. Their errors are independent, so a loss is harder to find "
        "than between two versions of one model.",
        table(["Loss", *(f"{size:,} sentences" for size in SIZES)], rows),
    )
