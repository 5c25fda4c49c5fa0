"""--by and --lang-field: a slice has the figures that its sentences have alone."""

import json
from pathlib import Path

import pytest

from evaluate_cases import MESSAGES, SOURCE, backwards, copy, read_csv, real_sets
from fastnoise import Noiser, UsageError
from fastnoise.corpus.io.lines import write_lines
from fastnoise.evaluate import NoisySets, evaluate
from support import need

pytestmark = pytest.mark.usefixtures("in_tmp_path")
RECORDS = [{"text": line, "lang": "lav", "about": {"n": 1}} for line in SOURCE]
RECORDS += [{"text": line, "lang": "en-GB", "about": {"n": 2}} for line in MESSAGES[:30]]


def test_every_figure_of_a_slice_is_that_of_its_sentences_alone():
    def results(lines, **options):
        sets = real_sets(lines, [f"{line[1:]} 7" for line in lines])
        return evaluate(sets, {"a": copy, "b": "rev"}, references=[lines], **options)

    parts = results(MESSAGES, by=["length"]).slices["length"]
    assert list(parts) == ["1-5 words", "6-10 words"]
    alone = results([line for line in MESSAGES if 6 <= len(line.split()) <= 10])
    assert list(alone) == list(parts["6-10 words"])
    for key in alone:
        assert parts["6-10 words"].score(*key) == pytest.approx(alone.score(*key), nan_ok=True)


@pytest.mark.filterwarnings("ignore:.*the first is used")
def test_a_field_with_too_many_values_is_refused():
    sets = NoisySets([f"{line}\t{n}" for n, line in enumerate(MESSAGES)], Noiser("en", "add-comma"))
    with pytest.raises(UsageError, match="301 values"):
        evaluate(sets, {"s": copy}, by=["2"])


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet", "tsv"])
def test_many_languages_get_their_own_noise_and_figures_in_every_format(run, suffix):
    options = ["--field=text", "--lang-field=lang", "--by=about.n"]
    if suffix == "jsonl":
        write_lines("test.jsonl", map(json.dumps, RECORDS))
    elif suffix == "parquet":
        need("pyarrow.parquet").write_table(
            need("pyarrow").Table.from_pylist(RECORDS), "test.parquet"
        )
    elif suffix == "csv":
        rows = (
            f'"{it["text"].replace(chr(34), 2 * chr(34))}",{it["lang"]},{it["about"]["n"]}\r'
            for it in RECORDS
        )
        write_lines("test.csv", ["\ufefftext,Lang,about.n\r", *rows])
    else:
        write_lines(
            "test.tsv", (f"{it['text']}\t{it['lang']}\t{it['about']['n']}" for it in RECORDS)
        )
        options = ["--column=1", "--lang-field=2", "--by=3"]
    system = '--system=s=sed "s/^/$FASTNOISE_LANG /"'
    run("evaluate", f"test.{suffix}", *options, "--types=latinize,confuse-letters", system, "-oout")
    for row in (it for it in read_csv("out/sentences.csv") if it["noise"] == "confuse-letters"):
        index, variant = int(row["line"]) - 1, int(row["variant"]) - 1
        lang = "lv" if index < len(SOURCE) else "en"
        noisy = Noiser(lang, "confuse-letters")(RECORDS[index]["text"], index, variant)
        assert row["noisy_translation"] == f"{lang} {noisy}"
    ter = {
        (row["slice"], row["noise"]): row["value"]
        for row in read_csv("out/slices.csv")
        if row["metric"] == "10nt-ter"
    }
    assert ter["lv", "latinize"] == ter["1", "latinize"] != ""
    assert (ter["en", "latinize"], ter["en", "mean"]) == ("", ter["2", "confuse-letters"])


def test_an_unknown_language_is_refused_or_kept(run):
    write_lines("test.jsonl", map(json.dumps, [*RECORDS, {"text": backwards("a b"), "lang": "xx"}]))
    command = (
        "evaluate",
        "test.jsonl",
        "--field=text",
        "--lang-field=lang",
        "--system=s=cat",
        "-oout",
    )
    assert b"record 71 is in the language 'xx'" in run(*command, check=False).stderr
    run(*command, "--unknown-lang=keep", "--types=permute-letters")
    assert {row["slice"] for row in read_csv("out/slices.csv")} == {"lv", "en", "xx"}


@pytest.mark.filterwarnings("ignore:.*only the first")
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("test.csv", "text,note\nsome words here,a\rb\n"),
        ("test.jsonl", '{"text": "some words here", "n": ' + "9" * 5000 + "}"),
        ("test.jsonl", '{"text": "some words here", "half": "\\ud800", "nan": NaN}'),
        ("test.jsonl", json.dumps({"text": "some words here", "n": dict.fromkeys(range(2000), 1)})),
    ],
    ids=["lone CR", "huge number", "half a pair", "many fields"],
)
def test_an_odd_value_in_another_field_stops_nothing(run, name, content):
    Path(name).write_text(content, newline="")
    run("evaluate", name, "--field=text", "--lang=en", "--types=add-comma", "--system=s=rev", "-oo")
    assert read_csv("o/sentences.csv")[0]["source"] == "some words here"
