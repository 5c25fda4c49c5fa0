"""A toy translator for trying `fastnoise evaluate`: word by word, stdin to stdout.

It learns a dictionary from a parallel corpus each time it starts, and copies unknown words.

    python word_by_word.py corpus.lv corpus.en < text.lv
"""

import re
import sys
from collections import Counter, defaultdict

WORD = re.compile(r"\w+")
ROUNDS = 5


def words(line: str) -> list[str]:
    return WORD.findall(line.lower())


def learn(source_path: str, target_path: str) -> dict[str, str]:
    """The likeliest translation of each word under IBM Model 1, with a liking for the diagonal."""
    with open(source_path, encoding="utf-8") as left, open(target_path, encoding="utf-8") as right:
        pairs = Counter(
            (tuple(words(a)), tuple(words(b))) for a, b in zip(left, right, strict=True)
        )
    chance: dict[str, dict[str, float]] = {}
    for _ in range(ROUNDS):
        expected: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for (source, target), times in pairs.items():
            for j, translation in enumerate(target):
                weights = [
                    (chance[word][translation] if chance else 1)
                    * 0.02 ** abs((i + 0.5) / len(source) - (j + 0.5) / len(target))
                    for i, word in enumerate(source)
                ]
                total = sum(weights)
                for word, weight in zip(source, weights, strict=True):
                    expected[word][translation] += times * weight / total
        for word, counts in expected.items():
            total = sum(counts.values())
            chance[word] = {translation: count / total for translation, count in counts.items()}
    return {word: max(options, key=options.__getitem__) for word, options in chance.items()}


def translate(line: str, dictionary: dict[str, str]) -> str:
    def look_up(match: re.Match[str]) -> str:
        word = dictionary.get(match[0].lower(), match[0])
        return word.capitalize() if match[0].istitle() else word

    return WORD.sub(look_up, line)


if __name__ == "__main__":
    dictionary = learn(*sys.argv[1:])
    for line in sys.stdin.buffer:
        sys.stdout.buffer.write(translate(line.decode(), dictionary).encode())
