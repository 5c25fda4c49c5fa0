"""TER of files: the streaming function and the command."""

import gzip
import json
import random
import signal
import subprocess
import sys

import pytest

import ter_cases as cases
from fastnoise import ter
from fastnoise.corpus.io.output import open_outputs
from fastnoise.corpus.io.source import Source
from fastnoise.metrics.ter_files import Scoring, score_files

WORDS = ["Jūra", "jūra", "zeme,", "zaļa", "it's", "3.5", "中文", "un"]
NINE = b"a b c d e f g h i\n"


def write(folder, **contents):
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    return [folder / name for name in contents]


@pytest.fixture
def rows():
    generator = random.Random(3)
    return [
        tuple(" ".join(generator.choices(WORDS, k=generator.randrange(8))) for _ in range(4))
        for _ in range(150)
    ]


@pytest.fixture
def files(tmp_path, rows):
    texts = ("".join(f"{line}\n" for line in column).encode() for column in zip(*rows, strict=True))
    return write(tmp_path, **dict(zip(["hyp", "a", "b", "c"], texts, strict=True)))


@pytest.mark.core
@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("block_size", [64, 1 << 18])
def test_rows_equal_sacrebleus_whatever_the_blocks(tmp_path, rows, files, workers, block_size):
    with open_outputs([tmp_path / "rows.gz"]) as (out,):
        sources = [Source(path) for path in files]
        totals = score_files(sources, Scoring(), rows=out, workers=workers, block_size=block_size)
    lines = gzip.decompress((tmp_path / "rows.gz").read_bytes()).splitlines()
    expected = cases.expected(rows)
    for line, (edits, length) in zip(lines, expected, strict=True):
        score = 100 * (edits / length if length else edits > 0)
        assert list(map(float, line.split(b"\t"))) == [edits, round(length, 4), round(score, 4)]
    assert (totals.segments, totals.edits) == (len(rows), sum(edits for edits, _ in expected))


def test_the_totals_of_parts_add_up_exactly(rows, files):
    cuts = [sum(len(row[k].encode()) + 1 for row in rows[:50]) for k in range(4)]
    heads = [Source(path, 0, cut) for path, cut in zip(files, cuts, strict=True)]
    tails = [Source(path, cut) for path, cut in zip(files, cuts, strict=True)]
    head, tail, whole = (
        score_files(sources, Scoring(breakdown=True))
        for sources in (heads, tails, [Source(path) for path in files])
    )
    assert tail + head == whole


@pytest.mark.parametrize("name", [None, *cases.NAMES])
def test_the_command_agrees_with_the_function(cli, rows, files, name):
    options = {name: True, "normalized": name in ("normalized", "asian_support")} if name else {}
    flags = [f"--{option.replace('_', '-')}" for option, on in options.items() if on]
    summary = json.loads(cli("ter", *files, "--json", "--breakdown", *flags).stdout)
    hypotheses, *references = zip(*rows, strict=True)
    result = ter(hypotheses, references, **options)
    counts = ("edits", "insertions", "deletions", "substitutions", "shifts")
    assert summary == {
        "format": 1,
        "name": "TER",
        "score": pytest.approx(result.score),
        "sentence_mean": pytest.approx(result.sentence_mean),
        "ref_length": pytest.approx(result.ref_lengths.sum()),
        "segments": len(rows),
        "signature": result.signature,
        **{count: getattr(result, count).sum() for count in counts},
    }


def test_the_pooled_score_and_the_sentence_mean_are_labelled(cli, tmp_path):
    lines = cli("ter", *write(tmp_path, h=b"x\n" + NINE, r=b"y\n" + NINE)).stdout.splitlines()
    assert lines[0].startswith(b"TER = 10.00 (pooled")
    assert lines[1].startswith(b"sentence mean = 50.00")
    assert lines[2].startswith(b"signature: nrefs:1|case:lc|tok:tercom|norm:no|punct:yes|asian:no|")


def test_sentence_rows_are_alone_on_stdout(cli, tmp_path):
    files = write(tmp_path, h=b"a b\n\nc a b x\n", r=b"a b c d\n\na b c\n")
    done = cli("ter", *files, "--sentence")
    assert done.stdout == b"2\t4\t50\n0\t0\t0\n2\t3\t66.6667\n"
    assert done.stderr.startswith(b"TER = 57.14")
    first = cli("ter", *files, "--sentence", "--json", "--breakdown").stdout.splitlines()[0]
    kinds = {"insertions": 0, "deletions": 2, "substitutions": 0, "shifts": 0}
    assert json.loads(first) == {"edits": 2, "ref_length": 4, "score": 50, **kinds}


@pytest.mark.parametrize("flags", [[], ["--normalized"]])
def test_a_file_saved_on_windows_and_piped_scores_as_a_clean_one(cli, tmp_path, flags):
    clean = "jūra's\n\nviens\rdivi\u2028trīs\nbeigas\n".encode()
    saved = b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n").removesuffix(b"\r\n")
    (reference,) = write(tmp_path, **{"r.gz": gzip.compress(clean)})
    rows = cli("ter", "-", reference, "--sentence", *flags, stdin=saved).stdout.splitlines()
    assert [row.split(b"\t")[0] for row in rows] == [b"0"] * 4


@pytest.mark.parametrize(
    ("hypothesis", "reference", "message"),
    [
        (b"a\nb\n", b"a\n", "h has 2, r has 1"),
        (
            b"a\n" * 200_001,
            b"a\n" * 200_000 + b"j\xfbra\n",
            "r, line 200001: the input must be UTF-8",
        ),
        (b"a\n\xfe\n", b"a\n\xfe\n", "h, line 2: the input must be UTF-8"),
        (b"a\nb\n", b"a\n\xfe\n", "r, line 2: the input must be UTF-8"),
        (
            b"a\n" + b"a " * 50_001,
            b"a\nb\n",
            "h, line 2: the segment is over TER's limit of 50,000",
        ),
        (b"", b"", "h: there are no lines to score"),
    ],
    ids=["unequal", "late bad byte", "bad hypothesis", "bad reference", "too long", "empty"],
)
def test_bad_input_is_named_and_leaves_no_output(cli, tmp_path, hypothesis, reference, message):
    write(tmp_path, h=hypothesis, r=reference)
    done = cli("ter", "h", "r", "--sentence", "-o", "out", check=False, cwd=tmp_path)
    assert done.returncode == 1
    assert message in done.stderr.decode()
    assert not (tmp_path / "out").exists()


def test_asian_support_alone_warns(cli, tmp_path):
    files = write(tmp_path, h="你好世界\n".encode(), r="你好朋友\n".encode())
    assert b"--normalized" in cli("ter", *files, "--asian-support").stderr
    assert b"Warning" not in cli("ter", *files, "--asian-support", "--normalized").stderr


def test_the_command_starts_without_numpy(files):
    command = [sys.executable, "-X", "importtime", "-m", "fastnoise", "ter", *files]
    imports = subprocess.run(command, capture_output=True, check=True).stderr
    assert b"ter_files" in imports
    assert not [name for name in (b"numpy", b"sacrebleu", b"rich") if name in imports]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("workers", ["1", "2"])
def test_ctrl_c_stops_a_long_run(tmp_path, workers):
    generator = random.Random(4)
    lines = ((" ".join(generator.choices("abcdefgh", k=90)) + "\n").encode() for _ in "hr")
    files = write(tmp_path, **{name: line * 50_000 for name, line in zip("hr", lines, strict=True)})
    command = [sys.executable, "-m", "fastnoise", "ter", *files, "--sentence", "--workers", workers]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        rest, errors = process.communicate(timeout=60)
    assert (process.returncode, errors) == (130, b"Interrupted.\n")
    assert rest.count(b"\n") < 40_000
