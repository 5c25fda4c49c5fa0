import csv
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean

import psutil
import pytest
from sacrebleu.metrics import BLEU, CHRF, TER

from evaluate_cases import SOURCE, read_csv, without_diacritics
from fastnoise import Noiser
from fastnoise.corpus.io.lines import read_lines, write_lines
from fastnoise.report import FILES
from support import EXAMPLES

CORPUS = EXAMPLES / "corpus.lv"
QUICK = ("--lang", "lv", "--types", "latinize,permute-letters", "--variants", "2")

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def scores(folder="out"):
    with open(f"{folder}/results.csv", encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["system", "noise", "metric", "value", "low", "high"]
    return {tuple(row[:3]): float(row[3] or "nan") for row in rows}


def contents(folder):
    return {name: Path(folder, name).read_bytes() for name in FILES}


@pytest.mark.slow
def test_one_command_gives_all_types_a_verdict_and_every_file_and_a_rerun_the_same(cli):
    write_lines("words", ["zemi\t20", "rīts\t20"])
    arguments = ("evaluate", CORPUS, "--lang", "lv", "--lexicon", "words", "--reference", CORPUS)
    arguments += ("--system", "copy=cat", "--system", "no commas=tr -d ,", "-o", "out")
    done = cli(*arguments)
    assert b"no commas is more robust than copy" in done.stdout
    document = json.loads(Path("out/results.json").read_bytes())
    assert (len(document["types"]), document["variants"], document["format"]) == (10, 10, 1)
    assert scores()["copy", "clean", "bleu"] == 100
    assert scores()["no commas", "add-comma", "10nt-ter"] == 0
    first = contents("out")
    assert b"copy: 0 lines translated" in cli(*arguments, "--workers=1", "--reuse=copy").stderr
    assert contents("out") == first


@pytest.mark.slow
def test_exported_lines_translated_elsewhere_score_as_the_command_does(cli):
    cli("evaluate", CORPUS, *QUICK, "--export", "noisy.lv")
    labels = read_csv("noisy.lv.labels.csv")
    assert [row["text"] for row in labels] == read_lines("noisy.lv")
    assert {row["noise"] for row in labels} == {"clean", "latinize", "permute-letters"}
    for row in labels:
        index, variant = int(row["line"]) - 1, int(row["variant"]) - 1
        noise = row["noise"] != "clean" and Noiser("lv", row["noise"])
        assert row["text"] == (noise(SOURCE[index], index, variant) if noise else SOURCE[index])
    write_lines("noisy.en", [line.replace("a", "") for line in read_lines("noisy.lv")])
    cli("evaluate", CORPUS, *QUICK, "--saved", "s", "noisy.lv", "noisy.en", "-o", "saved")
    cli("evaluate", CORPUS, *QUICK, "--system", "s=tr -d a", "-o", "run")
    assert contents("saved") == contents("run")
    cli("evaluate", CORPUS, *QUICK, "--export", "noisy.lv")
    other = cli("evaluate", CORPUS, *QUICK, "--seed", "2", "--export", "noisy.lv", check=False)
    assert (other.returncode, b"holds other lines" in other.stderr) == (2, True)


@pytest.mark.slow
def test_the_first_system_named_is_the_baseline_whatever_its_kind(cli):
    write_lines("plain", without_diacritics(SOURCE))
    cli(
        *("evaluate", CORPUS, "--lang", "lv", "--real", "plain", "--real-only", "-o", "out"),
        *("--saved", "z", CORPUS, CORPUS, "--system", "a=cat", "--saved", "z", "plain", "plain"),
    )
    assert json.loads(Path("out/results.json").read_bytes())["systems"] == ["z", "a"]
    assert scores()["z", "real", "10nt-ter"] == scores()["a", "real", "10nt-ter"] > 0


@pytest.mark.slow
def test_a_file_from_windows_gives_the_same_results(cli):
    Path("windows").write_bytes("\r\n".join(SOURCE).encode("utf-8-sig"))
    for source, folder in ((CORPUS, "a"), ("windows", "b")):
        cli("evaluate", source, *QUICK, "--reference", source, "--system", "s=cat", "-o", folder)
    assert contents("a") == contents("b")


@pytest.mark.slow
def test_a_column_of_a_tsv_without_its_bad_rows_gives_the_results_of_plain_text(cli):
    rows = [f"{number}\t{line}".encode() for number, line in enumerate(SOURCE)]
    Path("table.tsv").write_bytes(b"\n".join([*rows, b"no tab", b"41\tWindows-1257: j\xfbra"]))
    write_lines("reference", [*SOURCE, "dropped", "dropped"])
    cli("evaluate", CORPUS, *QUICK, "--reference", CORPUS, "--system", "s=cat", "-o", "plain")
    arguments = ("evaluate", "table.tsv", *QUICK, "--column", "2", "--reference", "reference")
    arguments += ("--system", "s=cat", "-o", "table", "--stats", "stats.json")
    assert b"table.tsv, line 41: expected 2 tab" in cli(*arguments, check=False).stderr
    assert b"bad lines were dropped: 2" in cli(*arguments, "--bad-lines", "drop").stderr
    with_column = {"sentences.csv": None}  # which has the other column too
    assert contents("table") | with_column == contents("plain") | with_column
    stats = json.loads(Path("stats.json").read_bytes())
    assert (stats["lines_in"], stats["bad_lines"]) == (42, 2)
    changed = 2 * sum(a != b for a, b in zip(SOURCE, without_diacritics(SOURCE), strict=True))
    assert stats["types"]["latinize"] == {"drawn": 80, "changed": changed}


def test_the_seed_and_tokenized_count_without_made_noise_too(cli):
    cli(
        *("evaluate", CORPUS, "--lang", "lv", "--real", CORPUS, "--real-only", "-o", "out"),
        *("--system", "s=cat", "--seed", "7", "--tokenized"),
    )
    signatures = json.loads(Path("out/results.json").read_bytes())["signatures"]
    assert ("seed:7" in signatures["bootstrap"], "norm:no" in signatures["ter"]) == (True, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limit", "breach"),
    [
        (("--max-ter", "90", "--max-bleu-drop", "99"), None),
        (("--max-ter", "5"), "10nt-ter"),
        (("--max-bleu-drop", "5"), "bleu-drop"),
        (("--max-ter", "90", "--max-ter", "latinize=5"), "on latinize, over the limit of 5"),
    ],
)
def test_the_gate_fails_only_over_a_limit_and_still_writes_the_report(cli, limit, breach):
    arguments = ("--reference", CORPUS, "--system", "s=cat", "-o", "out", *limit)
    done = cli("evaluate", CORPUS, *QUICK, *arguments, check=False)
    assert done.returncode == bool(breach)
    assert (breach or "Report: ") in done.stderr.decode()
    assert Path("out/report.html").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (("--system", "cat"), 2, "write NAME=COMMAND"),
        (("--system", "translate --beam=4"), 2, "write NAME=COMMAND"),
        (("--saved", "t=file", "--variants", "3"), 2, "write 3 words"),
        (("--system", "s=cat"), 2, "Two systems are named 's'"),
        (("--max-bleu-drop", "1"), 2, "needs --reference"),
        (("--max-ter", "latinise=1"), 2, "use permute-letters, latinize, mean"),
        (("--max-ter", "nan"), 2, "not a number"),
        (("--depends", "t=file"), 2, "not one of the systems"),
        (("--real-only",), 2, "needs --real"),
        (("--marian", "m=nowhere"), 2, "nowhere"),
        (("--reference", "out/results.md"), 2, "is also an input"),
        (("--stats", "out/results.json"), 2, "is also another output"),
        (("--real", "raw", "--stats", "raw"), 2, "is also an input"),
        (("--export", "lines"), 2, "leave out -o and systems"),
        (("-o", CORPUS), 2, "needs a folder"),
        (("--column", "2"), 2, "no column 2"),
        (("--rates", "5,10"), 2, "up to 1"),
        (("--by", "topic"), 2, "no field 'topic'"),
        (("--before", "t=cat"), 2, "--before names 't'"),
        (("--reuse", "t"), 2, "--reuse names 't'"),
        (("--fresh", "--resume"), 2, "leave out --resume"),
        (("--min-bleu", "1"), 2, "needs --reference"),
        (("--min-kept", "101"), 2, "not a percentage"),
        (("--min-kept", "terms=90"), 2, "the source has no terms"),
        (("--reference", "missing"), 1, "missing"),
        (("--saved", "t", CORPUS, CORPUS), 1, "has no translation of"),
    ],
)
def test_mistakes_are_refused_before_any_system_runs(cli, arguments, code, message):
    system = ("--system", "s=touch ran; cat", "-o", "out")
    done = cli("evaluate", CORPUS, *QUICK, *system, *arguments, check=False)
    assert (done.returncode, message in done.stderr.decode()) == (code, True), done.stderr
    assert not Path("ran").exists()


@pytest.mark.slow
@pytest.mark.parametrize(("limit", "code"), [("90", 0), ("1", 1)])
def test_a_closed_pipe_leaves_the_exit_code_to_the_gate(limit, code):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = ("evaluate", CORPUS, *QUICK, "--system", "s=cat", "-o", "out", "--max-ter", limit)
    assert subprocess.call([sys.executable, "-m", "fastnoise", *arguments], stdout=writer) == code
    os.close(writer)


@pytest.mark.slow
def test_a_terminal_without_the_letters_of_a_name_still_gets_the_summary(cli):
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = cli("evaluate", CORPUS, *QUICK, "--system", "jūra=cat", "-o", "out", env=ascii_only)
    assert "jūra suffers most from latinize" in done.stdout.decode()


@pytest.mark.slow
@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_an_interrupt_stops_the_system_too(number, code):
    system = "s=echo $$ > pid.new; mv pid.new pid; exec sleep 600"
    arguments = ("evaluate", CORPUS, *QUICK, "--system", system, "-o", "out")
    with subprocess.Popen(
        [sys.executable, "-m", "fastnoise", *arguments],
    ) as process:
        while not os.path.exists("pid") and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(number)
    assert process.returncode == code
    assert not psutil.pid_exists(int(Path("pid").read_text()))


@pytest.mark.slow
def test_saved_translations_of_real_noisy_text_give_a_full_report(cli, data):
    folder = data / "rocs-mt"
    saved = [
        part
        for name in ("NLLB_Greedy", "ONLINE-B")
        for text in ("norm", "raw")
        for part in ("--saved", name, folder / f"{text}.en", folder / f"{name}.{text}.de")
    ]
    cli(
        *("evaluate", folder / "norm.en", "--lang", "en", "--real", folder / "raw.en"),
        *("--real-only", "--reference", folder / "ref.de", *saved, "-o", "out"),
    )
    reference = [read_lines(folder / "ref.de")]
    for noise, text in (("clean", "norm"), ("real", "raw")):
        lines = read_lines(folder / f"ONLINE-B.{text}.de")
        for name, metric in (("bleu", BLEU()), ("chrf", CHRF())):
            expected = metric.corpus_score(lines, reference).score
            assert scores()["ONLINE-B", noise, name] == pytest.approx(expected, abs=1e-6)
    ter = TER(case_sensitive=True, normalized=True)
    clean, noisy = (read_lines(folder / f"ONLINE-B.{text}.de") for text in ("norm", "raw"))
    pairs = zip(noisy, clean, strict=True)
    expected = mean(ter.sentence_score(a, [b]).score if a != b else 0 for a, b in pairs)
    assert scores()["ONLINE-B", "real", "10nt-ter"] == pytest.approx(expected, abs=1e-6)
    page = Path("out/report.html").read_text("utf-8")
    assert page.count('data-other=""') == 60
    assert "robust than NLLB_Greedy on real" in page
    examples = json.loads(Path("out/results.json").read_bytes())["examples"]
    assert mean(len(each["source"].split()) <= 5 for each in examples) < 0.1


@pytest.mark.parametrize(
    "naming",
    [
        ("--system", "a=sh sys.sh"),
        ("--system", "a=sh './sys.sh' | cat"),
        ("--system", "a=cat", "--before", "a=sh sys.sh"),
        ("--system", "a=cat", "--metric", "m=sh sys.sh"),
        ("--system", "a=cat", "--depends", "a=."),
    ],
)
def test_no_output_replaces_a_file_that_a_system_reads(run, naming):
    Path("sys.sh").write_text("cat")
    done = run("evaluate", CORPUS, *QUICK, *naming, "--stats", "sys.sh", "-o", "out", check=False)
    assert (done.returncode, Path("sys.sh").read_text()) == (2, "cat")
