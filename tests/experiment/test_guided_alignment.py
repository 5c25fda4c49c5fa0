"""Real Marian reads the word alignments that `augment` repaired."""

import pytest

from marian_cases import CPU, TRAIN, lines, need_marian
from marian_runner import PRESETS, Model
from marian_runner.options import write_config
from marian_runner.process import find_marian, run

pytestmark = pytest.mark.slow
# "Adjective noun verb adjective noun ." against "The adjective noun verb the adjective noun ."
LINKS = "0-1 1-2 2-3 3-5 4-6 5-7"


def test_marian_trains_with_guided_alignment_on_augmented_text(cli, tmp_path):
    need_marian()
    pairs = zip(*map(lines, TRAIN), strict=True)
    rows = "".join(f"{source[:-1]} .\t{target[:-1]} .\t{LINKS}\n" for source, target in pairs)
    (tmp_path / "clean.tsv").write_text(rows, encoding="utf-8")
    options = ["--lang=lv", "--tokenized", "--types=extended", "--alignments=3"]
    cli("augment", tmp_path / "clean.tsv", *options, "-o", tmp_path / "train.tsv")
    noisy = [row.split("\t") for row in lines(tmp_path / "train.tsv")]
    assert {len(source.split()) for source, _, _ in noisy} >= {5, 6, 7}
    assert len({links for _, _, links in noisy}) > 5

    # The links are over words, so the vocabularies are too; Marian cannot make them from a TSV
    # file that has alignments.
    words = sorted({word for row in noisy for text in row[:2] for word in text.split()})
    (tmp_path / "vocab.txt").write_text("\n".join(["</s>", "<unk>", *words, ""]), encoding="utf-8")

    def share_of_links_attended_to(weight):
        config = {
            **PRESETS["toy"].training,
            "model": f"{weight}.npz",
            "train-sets": ["train.tsv"],
            "vocabs": ["vocab.txt"] * 2,
            "tsv": True,
            "tsv-fields": 3,
            "guided-alignment": 2,
            "guided-alignment-weight": weight,
            "after": "3e",
            "cpu-threads": 1,
            "seed": 1,
        }
        write_config(tmp_path / "train.yml", config)
        run([*find_marian(), "train", "-c", "train.yml"], tmp_path / "log")
        assert b"Seen 4,000 samples" in (tmp_path / "log").read_bytes()
        model = Model((tmp_path / f"{weight}.npz",), (tmp_path / "vocab.txt",) * 2)
        options = {**PRESETS["toy"].decoding, "alignment": "hard"}
        decoded = model.translate([row[0] for row in repaired], devices=CPU, options=options)
        found = [
            link in line.partition(" ||| ")[2].split()
            for row, line in zip(repaired, decoded, strict=True)
            for link in row[2].split()
        ]
        return sum(found) / len(found)

    repaired = [row for row in noisy if row[2] != LINKS]
    guided, unguided = share_of_links_attended_to(1), share_of_links_attended_to(0)
    assert guided > 0.7
    assert guided > unguided + 0.2
