"""Records keep all but one field, which gets the noise of a line with the same index."""

import csv
import gzip
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastnoise import DataError, Noiser, UsageError
from fastnoise._core.records import Found
from fastnoise.augment import augment_files, noise_file
from noise_cases import noiser, sentences
from record_cases import read_field
from shard_cases import numbered
from support import need, require

pytestmark = [pytest.mark.core, pytest.mark.usefixtures("in_tmp_path")]
LATINIZE = Noiser("lv", "latinize")
texts = st.lists(sentences | st.sampled_from(["\n", "\t", '"a",;b', "\r\n", "\\"]), max_size=3).map(
    "".join
)
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
anything = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner)
)


def noised(name, content, field="text", each=LATINIZE, **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    noise_file(each, name, f"out.{name}", field=field, **options)
    return Path(f"out.{name}").read_bytes().decode(errors="surrogateescape")


def expected(values, variant=0):
    return [text and noiser()(text, n, variant, column=0) for n, text in enumerate(values)]


@pytest.mark.slow
@given(st.lists(st.tuples(texts | st.none(), anything), min_size=1), st.booleans(), st.booleans())
def test_json_lines_keep_every_other_byte(rows, only_ascii, is_tight):
    def dumped(values):
        records = (
            {"z": other, "m": [0, {"c": text}], "a": other}
            for text, (_, other) in zip(values, rows, strict=True)
        )
        options = {"ensure_ascii": only_ascii, "separators": (",", ":") if is_tight else None}
        return [json.dumps(record, **options) for record in records]

    values = [text for text, _ in rows]
    found = noised("a.jsonl", "\n".join(dumped(values)), "m.1.c", noiser()).split("\n")[:-1]
    assert [json.loads(line)["m"][1]["c"] for line in found] == expected(values)
    for line, blank, clean, text in zip(
        found, dumped(["VALUE"] * len(rows)), dumped(values), values, strict=True
    ):
        before, _, after = blank.partition('"VALUE"')
        assert (line.startswith(before), line.endswith(after)) == (True, True)
        assert line == clean or json.loads(line)["m"][1]["c"] != text


@pytest.mark.slow
@settings(max_examples=1500)
@given(anything, st.integers(0, 60), st.sampled_from([*'{}[]",:\\ue0-.\t ', ""]), st.integers(0, 1))
def test_a_line_is_malformed_just_when_python_says_so(value, at, piece, removed):
    line = json.dumps({"a": value, "text": "b"})
    line = line[:at] + piece + line[at + removed :]
    try:
        is_record = isinstance(json.loads(line), dict | list)
    except ValueError:
        is_record = False
    assert (Found(f"{line}\n".encode(), [(b"text", -1, False, None)]).states != b"\4") == is_record


def test_json_lines_as_tools_spell_them():
    line = (
        '\ufeff{ "n" : 1.10e+400, "big":123456789012345678901234567890,"te\\u0078t" : %s }\r\n\r\n'
    )
    assert noised("a.json", line % '"\\u0101 \\/"') == line % '"a /"'
    assert (
        noised("a.jsonl", '{"a.b":"\\u0101\\ud83d\\ude00"}', "a.b") == '{"a.b":"a\\ud83d\\ude00"}\n'
    )
    assert noised("a.ndjson", '["ā","ē"]\n', "1") == '["ā","e"]\n'


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        (b'{"t": {"lv": "a"}, "n": 1}', r"'text' is missing.*\(t\.lv, n\)"),
        (b'{"text": 5}', "is not text"),
        (b'{"text": "a"', "not a valid JSON object"),
        (b'{"text": "\xff"}', "UTF-8"),
        (b'{"text": "\\ud800"}', "unpaired surrogate escape"),
        (b'{"text": "a", "b": ' + b"[" * 100_000, "over 100 levels"),
    ],
    ids=range(6),
)
def test_a_bad_record_fails_or_is_kept_or_dropped(line, problem):
    good = '{"text": "ā"}\n'.encode()
    content = good + b"\n" + line + b"\n" + good
    with pytest.raises(DataError, match=f"line 3: .*{problem}"):
        noised("a.jsonl", content)
    assert noised("a.jsonl", content, bad_lines="drop") == '{"text": "a"}\n\n{"text": "a"}\n'
    kept = noised("a.jsonl", content, bad_lines="keep").encode(errors="surrogateescape")
    assert kept == content.replace("ā".encode(), b"a")


@pytest.mark.slow
@given(
    st.lists(st.tuples(texts, texts, texts), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    st.sampled_from(["", "\ufeff"]),
)
def test_csv_keeps_every_other_cell(rows, separator, quoting, mark):
    rows = [[f"x{cell}" if cell else "" for cell in row] for row in rows]
    file = io.StringIO()
    csv.writer(file, delimiter=separator, quoting=quoting).writerows([["a,;", "Text", "b"], *rows])
    found = noised("a.csv", mark + file.getvalue(), each=noiser("paper"))
    assert found.startswith(mark + file.getvalue().partition("\n")[0])
    _, *cells = csv.reader(io.StringIO(found.removeprefix(mark), newline=""), delimiter=separator)
    for number, (new, old) in enumerate(zip(cells, rows, strict=True)):
        assert new == [old[0], noiser("paper")(old[1], number, column=0), old[2]]


def test_records_may_cross_the_borders_of_blocks():
    rows = [[f'{line}\n"{line}"\n\n', number] for number, line in enumerate(numbered("lv", 30_000))]
    with open("a.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["text", "n"], *rows])
    noise_file(noiser("paper"), "a.csv", "b.csv.gz", field="text", workers=2)
    with gzip.open("b.csv.gz", "rt", encoding="utf-8", newline="") as file:
        found = [row["text"] for row in csv.DictReader(file)]
    assert found == noiser("paper").batch([text for text, _ in rows], column=0)


@pytest.mark.parametrize(
    ("content", "result"),
    [
        (
            "sep=;\r\n\r\nid;text\r\n1;ā, b\r\n;\r\n\r\n",
            "sep=;\r\n\r\nid;text\r\n1;a, b\r\n;\r\n\r\n",
        ),
        ('text\nā 5" b', 'text\n"a 5"" b"\n'),
        ("id,text\n", "id,text\n"),
    ],
)
def test_csv_as_spreadsheets_save_it(content, result):
    assert noised("a.csv", content) == result


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("id,name\n1,a\n", "no field 'text'.*id, name"),
        ("id,text\n1,a\n2,b,c\n", "line 3: .*header's 2 fields"),
        ('id,text\n1,"a\nb"\n2,"b\n3,c\n', "line 4: .*not closed"),
        ('id,text\n1,a\n2,"b"c\n', "line 3: .*closing quote"),
        ("id,text\r1,a\r", "CR"),
        ("id,text\n1,ā\n".encode("cp1257"), "line 2: .*UTF-8"),
        ("id,text\n1,ā\n".encode("utf-16"), "UTF-16"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*only LF")
def test_csv_that_cannot_be_read_is_explained(content, problem):
    with pytest.raises(DataError, match=problem):
        noised("a.csv", content)


def test_noise_makes_no_formula_and_the_log_agrees():
    content = "text\n(=a+b)\n'+a'\n\"(@a)\"\n=a(b)\n(a)\n"
    found = noised("a.csv", content, each=Noiser("lv", "remove-punctuation"), edits="log")
    assert found == "text\n(=a+b)\n'+a'\n\"(@a)\"\n=a b\na\n"
    assert {json.loads(line)["line"] for line in Path("log").read_text().splitlines()} == {4, 5}


def test_a_tag_says_which_copy_and_type_and_empty_values_are_counted():
    Path("a.jsonl").write_text('{"text": "ā"}\n{"text": null}\n', "utf-8")
    Path("a.csv").write_text("text;n\r\nā;1\r\n;2\r\n", "utf-8")
    for name in ("a.jsonl", "a.csv"):
        stats = augment_files(LATINIZE, name, f"b.{name}", field="text", tag_field="noise")
        assert (stats["empty_values"], stats["lines_out"]) == (1, 4)
        assert read_field(f"b.{name}", "noise") == [
            "0:clean",
            "1:latinize",
            "0:clean",
            "1:unchanged",
        ]
        with pytest.raises(UsageError, match="'noise'"):
            augment_files(LATINIZE, f"b.{name}", f"c.{name}", field="text", tag_field="noise")


@pytest.mark.slow
@settings(max_examples=40)
@given(st.lists(st.none() | st.lists(st.none() | texts, min_size=2, max_size=3), min_size=1))
def test_parquet_keeps_its_schema_its_metadata_and_all_other_values(rows):
    pa, parquet = need("pyarrow"), need("pyarrow.parquet")

    def table(rows):
        turns = [
            row and [it if it is None else {"role": 1, "text": it} for it in row] for row in rows
        ]
        kind = pa.list_(pa.struct([("role", pa.int8()), ("text", pa.string())]))
        return pa.table(
            {"turns": pa.array(turns, kind), "n": [2**62] * len(rows)}, metadata={"a": "b"}
        )

    parquet.write_table(table(rows), "a.parquet", row_group_size=3, compression="zstd")
    augment_files(noiser(), "a.parquet", "b.parquet", field="turns.1.text")
    made = expected([row and row[1] for row in rows])
    both = [
        it
        for row, new in zip(rows, made, strict=True)
        for it in (row, row and [row[0], new, *row[2:]])
    ]
    assert parquet.read_table("b.parquet").equals(table(both))
    assert parquet.read_schema("b.parquet").equals(
        parquet.read_schema("a.parquet"), check_metadata=True
    )
    assert parquet.read_metadata("b.parquet").row_group(0).column(0).compression == "ZSTD"


@pytest.mark.parametrize("kind", ["string", "large_string", "string_view", "dictionary"])
def test_a_noiser_takes_and_returns_arrow_arrays(kind):
    pa, values = need("pyarrow"), ["x", *numbered("lv", 50), None, "", "ā\tē\nī zeme"]
    plain = pa.array(values)
    array = (plain.dictionary_encode() if kind == "dictionary" else plain.cast(kind))[1:]
    for given_ in (array, pa.chunked_array([array[:7], array[:0], array[7:]])):
        found = noiser().batch(given_, variant=2)
        assert (type(found), found.type) == (type(given_), given_.type)
        assert found.to_pylist() == expected(values[1:], 2)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_files_of_pandas_and_datasets_load_again_with_one_field_changed(suffix):
    pandas, datasets = need("pandas"), need("datasets")
    columns = {"id": [2**62 + 1, 2, 3], "text": ['Šī "jūra",\nzaļa', None, "ā/ē"], "x": [0.1, 2, 3]}
    changed = columns | {"text": ['Si "jura",\nzala', None, "a/e"]}
    kind = "json" if suffix == "jsonl" else suffix
    options = {"jsonl": {"orient": "records", "lines": True}, "csv": {"index": False}}.get(
        suffix, {}
    )
    for write in (
        lambda it, path: getattr(pandas.DataFrame(it), f"to_{kind}")(path, **options),
        lambda it, path: getattr(datasets.Dataset.from_dict(it), f"to_{kind}")(path),
    ):
        write(columns, f"a.{suffix}")
        write(changed, f"expected.{suffix}")
        noise_file(LATINIZE, f"a.{suffix}", f"b.{suffix}", field="text")
        read = getattr(pandas, f"read_{kind}")
        found, wanted = (
            read(f"{it}.{suffix}", **(options if kind == "json" else {}))
            for it in ("b", "expected")
        )
        assert found.equals(wanted)


def test_a_file_of_a_spreadsheet_program_loads_again_with_one_field_changed():
    require(shutil.which("ssconvert"), "needs Gnumeric's ssconvert")

    def convert(source, target, *options):
        subprocess.run(
            ["ssconvert", *options, source, target],
            check=True,
            env={"LC_ALL": "C.UTF-8", "PATH": "/usr/bin"},
        )
        return Path(target).read_bytes().decode(errors="replace")

    text = 'id,text,note\n1,"Šī ""jūra"", un\nzaļa; zeme",ā\n2,,ē\n'
    Path("typed.csv").write_text(text, "utf-8")
    convert("typed.csv", "book.xlsx")
    saved = convert("book.xlsx", "saved.txt", "-O", "separator=; eol=windows")
    noised("saved.csv", saved)
    assert convert("out.saved.csv", "again.csv") == text.replace('Šī ""jū', 'Si ""ju').replace(
        "ļ", "l"
    )


def test_what_cannot_be_done_is_refused_with_its_cure(monkeypatch):
    pa, parquet = need("pyarrow"), need("pyarrow.parquet")
    parquet.write_table(pa.table({"t": [{"lv": "a"}], "n": [1]}), "a.parquet")
    Path("cut.parquet").write_bytes(Path("a.parquet").read_bytes()[:-20])
    Path("a.json").write_text('[\n{"text": "a"}\n]')
    for name, output, field, problem in [
        ("a.parquet", "b.parquet", None, "name one of t.lv"),
        ("a.parquet", "b.parquet", "n", "no text field 'n'"),
        ("a.parquet", "b.jsonl", "t.lv", "implies JSON Lines"),
        ("cut.parquet", "b.parquet", "t.lv", "cannot be read as Parquet"),
        ("a.json", "b.json", "text", "one JSON document"),
        ("a.txt", "b.txt", "text", "give --format"),
    ]:
        with pytest.raises((DataError, UsageError), match=problem):
            noise_file(LATINIZE, name, output, field=field)
        assert not Path(output).exists()
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.delitem(sys.modules, "fastnoise.corpus.formats.parquet")
    with pytest.raises(UsageError, match="pip install pyarrow"):
        noise_file(LATINIZE, "a.parquet", "b.parquet", field="t.lv")
