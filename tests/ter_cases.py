"""Corpora on which TER is compared with sacreBLEU's, and the comparison."""

import itertools
import random
import warnings

import sacrebleu

from fastnoise.errors import FastnoiseWarning
from fastnoise.metrics.ter import ter

NAMES = ("normalized", "no_punct", "asian_support", "case_sensitive")
SETTINGS = [
    dict(zip(NAMES, values, strict=True)) for values in itertools.product([False, True], repeat=4)
]

DE_EN = ["wmt22/de-en/refA.en", "wmt22/de-en/refB.en"]
CORPORA = [
    *(
        (f"wmt22/de-en/hyp.{system}.en", references)
        for system in ("Online-B", "LT22")
        for references in (DE_EN[:1], DE_EN[1:], DE_EN)
    ),
    ("wmt22/en-zh/hyp.Online-B.zh", ["wmt22/en-zh/refA.zh"]),
    *(
        (f"rocs-mt/{system}.{kind}.de", ["rocs-mt/ref.de"])
        for system in ("ONLINE-B", "NLLB_Greedy")
        for kind in ("raw", "norm")
    ),
    ("rocs-mt/NLLB_Greedy.raw.de", ["rocs-mt/ref.de", "rocs-mt/ONLINE-B.norm.de"]),
    ("rocs-mt/raw.en", ["rocs-mt/norm.en"]),
]
FAULTS = ("none", "dropped", "repeated", "reordered")


def segments(data, corpus):
    """Rows of a hypothesis and its references."""
    hypothesis, references = corpus
    texts = [(data / name).read_bytes().decode() for name in [hypothesis, *references]]
    return list(zip(*(text.removesuffix("\n").split("\n") for text in texts), strict=True))


def paragraphs(rows, fault, count, seed):
    """Rows that join 2 to 10 neighbours, with a fault in the hypothesis's sentences."""
    generator = random.Random(seed)
    for _ in range(count):
        size = generator.randint(2, 10)
        start = generator.randrange(len(rows) - size)
        hypothesis, *references = map(list, zip(*rows[start : start + size], strict=True))
        if fault == "dropped":
            for _ in range(generator.randint(1, size // 2)):
                hypothesis.pop(generator.randrange(len(hypothesis)))
        elif fault == "repeated":
            at = generator.randrange(size)
            hypothesis[at:at] = [hypothesis[at]] * generator.randint(1, 3)
        elif fault == "reordered":
            generator.shuffle(hypothesis)
        yield tuple(map(" ".join, [hypothesis, *references]))


def expected(rows, **settings):
    """sacreBLEU's edits and reference length for each row."""
    metric = sacrebleu.TER(**settings)
    scores = (metric.sentence_score(hypothesis, references) for hypothesis, *references in rows)
    return [(score.num_edits, score.ref_length) for score in scores]


def actual(rows, **settings):
    hypotheses, *references = zip(*rows, strict=True)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FastnoiseWarning)
        result = ter(hypotheses, references, **settings)
    return list(zip(result.edits.tolist(), result.ref_lengths.tolist(), strict=True))
