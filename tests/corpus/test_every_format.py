"""The same rows give the same noise, counts and warnings in every format, sharded or not."""

import json
import tempfile
from contextlib import chdir
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from noise_cases import PIECES, WORDS
from record_cases import read_records, write_records

FORMATS = ("txt", "tsv", "jsonl", "csv", "parquet")
COUNTS = (
    "signature",
    "lines_in",
    "lines_out",
    "bad_lines",
    "changed",
    "unchanged",
    "types",
    "doses",
)
_PIECES = [it for it in PIECES if it.isprintable()] + WORDS.split() * 5
# A cell that starts with a word cannot become a formula, which only CSV would have to undo.
_sentence = st.lists(st.sampled_from(_PIECES), max_size=12).map(lambda it: f"Zaļā {' '.join(it)}")
_foreign = st.sampled_from(["Белое море и зелёная земля", "▁Bal ta ▁jū ra"])
rows = st.sampled_from([_sentence, _sentence, _foreign]).flatmap(
    lambda text: st.lists(st.tuples(text | text | st.just(""), _sentence), min_size=4, max_size=30)
)
noises = st.sampled_from(
    [(), ("--types=robust",), ("--types=extended", "--rate=0.3"), ("--protect=zem.", "--tokenized")]
)


def write_rows(pairs):
    records = [{"t": text, "r": other} for text, other in pairs]
    Path("a.txt").write_text("".join(f"{text}\n" for text, _ in pairs), "utf-8")
    Path("r.txt").write_text("".join(f"{other}\n" for _, other in pairs), "utf-8")
    for suffix in FORMATS[1:]:
        write_records(f"a.{suffix}", records)


def texts_of(path):
    if Path(path).suffix in (".txt", ".tsv"):
        return [row.split("\t")[0] for row in Path(path).read_text("utf-8").split("\n")[:-1]]
    return [record["t"] for record in read_records(path)]


def outcomes(run, suffix, noise, shards):
    """Run each command on one format, and return all that it wrote, in a common form."""
    source, out, found = f"a.{suffix}", f"b.{suffix}", {}
    field = () if suffix in ("txt", "tsv") else ("--field=t",)

    def warned(*arguments):
        said = run(*arguments).stderr.decode()
        return sorted(it.replace(source, "") for it in said.splitlines() if it.startswith("Warn"))

    def sharded(*arguments, output, merging=()):
        folder = f"{arguments[0]}-{suffix}"
        said = {
            line
            for n in range(shards)
            for line in warned(*arguments, "-o", folder, f"--shard={n + 1}/{shards}")
        }
        run("merge", folder, "-o", output, *merging)
        return said

    def noisy(said, path=out, log="log"):
        stats = json.loads(Path("stats").read_text())
        return said, texts_of(path), [stats[key] for key in COUNTS], log and Path(log).read_bytes()

    given = (source, *field, "--lang=lv", *noise)
    logs = ("--edits=log", "--stats=stats")
    found["noise"] = noisy(warned("noise", *given, "--lexicon=words", "-o", out, *logs))
    augment = ("augment", *given, "--min-count=1", "--copies=2", *logs)
    found["augment"] = noisy(warned(*augment, "-o", out))
    said = sharded(*augment, output=out, merging=logs)
    assert noisy(None)[1:] == found["augment"][1:]
    assert said >= set(found["augment"][0])

    streamed = out.replace("parquet", "jsonl")
    stream = ("stream", *given, "--min-count=1", "--stats=stats")
    Path(streamed).write_bytes(run(*stream, "--no-shuffle").stdout)
    found["stream"] = noisy(warned(*stream), streamed, None)

    lexicon = ("lexicon", source, *field, "--lang=lv", "--min-count=1")
    found["lexicon"] = warned(*lexicon, "-o", "counted"), Path("counted").read_bytes()
    sharded(*lexicon, output="counted")
    assert Path("counted").read_bytes() == found["lexicon"][1]

    evaluate = ("--types=latinize,permute-letters", "--variants=2", "--export", f"{suffix}.lines")
    column = ("--column=1",) if suffix == "tsv" else ()
    said = warned("evaluate", source, *field, *column, "--lang=lv", *evaluate)
    found["evaluate"] = said, Path(f"{suffix}.lines").read_bytes()

    pair = ("a.txt", "r.txt") if not field else (source, source, *field, "--reference-field=r")
    found["ter"] = run("ter", *pair, "--sentence").stdout
    sharded("ter", *pair, "--sentence", output="scores")
    assert Path("scores").read_bytes() == found["ter"]

    pair = {"txt": ("a.txt", "r.txt"), "tsv": (source,)}.get(suffix)
    pair = pair or (source, *field, "--corrected-field=r")
    fitted = run("fit", *pair, "--lang=lv", "-o-", "-q", check=False)
    found["fit"] = fitted.returncode, fitted.stdout
    return found


@pytest.mark.slow
@settings(max_examples=12)
@given(rows, noises, st.integers(1, 4))
def test_every_command_gives_the_same_for_every_format(run, pairs, noise, shards):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_rows([("Zaļā jūra", "Zaļā jūra."), *pairs] if pairs[0][0] == "" else pairs)
        Path("words").write_text("\n".join(WORDS.split()), "utf-8")
        first, *others = (outcomes(run, suffix, noise, shards) for suffix in FORMATS)
    assert others == [first] * 4
