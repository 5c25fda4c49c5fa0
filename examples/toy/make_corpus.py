"""Write the toy corpus beside this file: sentences of a made-up, model-written grammar."""

import itertools
import random
from pathlib import Path

ADJECTIVES = {
    "zaļā": "green",
    "pelēkā": "grey",
    "brūnā": "brown",
    "ātrā": "quick",
    "lēnā": "slow",
    "mazā": "small",
    "lielā": "big",
    "drošā": "brave",
}
NOUNS = {
    "pūce": "owl",
    "vāvere": "squirrel",
    "čūska": "snake",
    "pīle": "duck",
    "ķēve": "mare",
    "žurka": "rat",
    "lapsa": "fox",
    "dzērve": "crane",
    "cūka": "pig",
    "vārna": "crow",
}
VERBS = {"redz": "sees", "meklē": "seeks", "ķer": "catches", "mīl": "loves", "glābj": "saves"}
SIZES = {"train": 2000, "dev": 100, "test": 100}


def main() -> None:
    sentences = list(itertools.product(ADJECTIVES, NOUNS, VERBS, ADJECTIVES, NOUNS))
    drawn = iter(random.Random(1).sample(sentences, sum(SIZES.values())))
    for name, size in SIZES.items():
        source, target = [], []
        for first, subject, verb, second, thing in itertools.islice(drawn, size):
            accusative = thing[:-1] + ("i" if thing.endswith("e") else "u")
            source.append(f"{first.title()} {subject} {verb} {second[:-1]}o {accusative}.\n")
            target.append(
                f"The {ADJECTIVES[first]} {NOUNS[subject]} {VERBS[verb]} "
                f"the {ADJECTIVES[second]} {NOUNS[thing]}.\n"
            )
        for lang, lines in (("lv", source), ("en", target)):
            Path(__file__).with_name(f"{name}.{lang}").write_bytes("".join(lines).encode())


if __name__ == "__main__":
    main()
