import functools
import os
import sqlite3
from pathlib import Path

import pytest

from evaluate_cases import PYTHON, SOURCE, copy, small_sets
from fastnoise import DataError, FastnoiseError, FastnoiseWarning
from fastnoise.evaluate import Command, Function, evaluate
from fastnoise.evaluate.cache.answers import CHECKED_LINES

pytestmark = pytest.mark.filterwarnings("ignore:.*so it starts again")
CACHE = "out/kept.sqlite"
OLD, NEW = "s/^/old /", "s/^/new /"
PREFIX = "import sys\nfor line in sys.stdin: print(WORD, line, end='')\n"


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONSAFEPATH")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("PATH", f"{tmp_path / 'tools'}{os.pathsep}{os.environ['PATH']}")


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    before = path.stat() if path.exists() else None
    path.write_text(text)
    path.chmod(0o755)
    if before:
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def run(system, **options):
    """The first word that the system wrote, and how many translations were reused."""
    results = evaluate(small_sets(["jūra"], "latinize"), {"s": system}, cache=CACHE, **options)
    return results.examples[0].translation.split()[0], results.reused["s"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("sed -f model", {"model": OLD}),
        ("sed --file=model", {"model": OLD}),
        ("sed -f 'my model'", {"my model": OLD}),
        (r"sed -f my\ model", {"my model": OLD}),
        ("sh -c \"sed -f 'my model'\" | cat", {"my model": OLD}),
        ("sed -f mod*.sed", {"model.sed": OLD}),
        ("sed -f large", {"large": OLD + "\n#" + "x" * 2_000_000}),
        ("cd sub && sed -f model", {"sub/model": OLD}),
        ("sh run.sh models/best", {"run.sh": 'sed -f "$1".sed', "models/best.sed": OLD}),
        ("sh run.sh out", {"run.sh": 'sed -f "$1"/m', "out/m": OLD}),
        ("./run", {"run": f"#!/bin/sh\nsed '{OLD}'"}),
        ("on-path", {"tools/on-path": f"#!/bin/sh\nsed '{OLD}'"}),
        ("sh a/run.sh", {"a/run.sh": 'sed -f "$(dirname "$0")/model"', "a/model": OLD}),
        ("sh run.sh models", {"run.sh": 'sed -f "$1/deep/m"', "models/deep/m": OLD}),
        (
            "sh run.sh c.yml",
            {"run.sh": 'sed -f $(cut -c8- "$1")', "c.yml": "model: m.sed", "m.sed": OLD},
        ),
        (f"{PYTHON} a/t.py", {"a/t.py": f"from h import *\n{PREFIX}", "a/h.py": "WORD = 'old'"}),
        (f"{PYTHON} -m p.t", {"p/t.py": f"from .h import *\n{PREFIX}", "p/h.py": "WORD = 'old'"}),
        (f"{PYTHON} t.py", {"t.py": f"WORD = open('w.txt').read()\n{PREFIX}", "w.txt": "old"}),
    ],
)
def test_a_command_is_reused_until_a_file_behind_it_changes(command, files):
    for name, text in files.items():
        write(name, text)
    assert run(command) == ("old", 0)
    write("notes.txt", "has nothing to do with it")
    assert run(command) == ("old", 2)
    for name, text in files.items():
        if "old" in text:
            write(name, text.replace("old", "new"))
    assert run(command) == ("new", 0)


def test_a_changed_command_variable_or_link_translates_again(monkeypatch):
    write("1.sed", OLD)
    write("2.sed", NEW)
    for path, word in (("1.sed", "old"), ("2.sed", "new")):
        monkeypatch.setenv("MODEL", path)
        Path("link").unlink(missing_ok=True)
        Path("link").symlink_to(path)
        for command in (f"sed -f {path}", 'sed -f "$MODEL"', "sed -f link"):
            assert run(command) == (word, 0)
    write("2.sed", OLD)
    assert run('sed -f "$MODEL"') == ("old", 0)


def test_the_working_folder_counts_only_as_an_argument():
    write("run.sh", 'sed -f "$1/$(echo ledom | rev)"')
    write("model", OLD)
    assert [run("sh run.sh .") for _ in range(2)] == [("old", 0), ("old", 2)]
    write("model", NEW)
    assert run("sh run.sh .") == ("new", 0)


@pytest.mark.parametrize(
    "command",
    [
        'sed -f "$(echo ledom | rev)"',
        "make --silent translate",
        f"PYTHONPATH=$(echo bil | rev) {PYTHON} -c 'import mt'",
    ],
)
def test_a_change_that_no_fingerprint_sees_shows_in_what_the_system_does(command):
    write("Makefile", "translate:\n\tsed -f model\n")
    for word, reused in [("old", 0), ("old", 2), ("new", 0), ("new", 2)]:
        write("model", f"s/^/{word} /")
        write("lib/mt.py", f"WORD = {word!r}\n{PREFIX}")
        assert run(command) == (word, reused)


def test_depends_vouches_for_a_system_that_is_not_deterministic():
    write("version", "1")
    varying = Command("sed s/^/$$\\ /", depends=["version"])
    first, _ = run(varying)
    with pytest.warns(FastnoiseWarning, match="stays in use"):
        assert run(varying) == (first, 2)
    assert run(varying, fresh=True)[1] == 0


def test_the_logs_of_a_command_are_not_part_of_it():
    command = f"date >> calls; tee -a seen | sed '{OLD}' 2> errors; touch run.log"
    assert [run(command)[1] for _ in range(2)] == [0, 2]


def test_a_model_that_changes_during_the_run_is_not_kept():
    write("model", OLD)
    write("next", NEW)
    with pytest.warns(FastnoiseWarning, match="model changed while 's' ran"):
        run("cp next model; sed -f model")
    write("model", OLD)
    with pytest.warns(FastnoiseWarning):
        assert run("cp next model; sed -f model") == ("new", 0)


def test_a_function_without_a_fingerprint_is_never_served_kept_output():
    state = {"word": "old"}

    def translate(lines):
        return [f"{state['word']} {line}" for line in lines]

    assert run(translate) == ("old", 0)
    state["word"] = "new"
    assert run(translate) == ("new", 0)
    assert run(Function(translate, fingerprint="1")) == ("new", 0)
    assert run(Function(translate, fingerprint="1")) == ("new", 2)
    assert run(Function(translate, fingerprint="2")) == ("new", 0)


@pytest.mark.parametrize(
    "code",
    [
        "f = lambda lines: ['old ' + line for line in lines]",
        "W = 'old '\nf = lambda lines: [W + line for line in lines]",
        "f = lambda lines, w='old ': [w + line for line in lines]",
        "f = (lambda w: lambda lines: [w + line for line in lines])('old ')",
        "def g(line): return 'old ' + line\nf = lambda lines: map(g, lines)",
        "f = functools.partial(lambda lines, w: [w + line for line in lines], w='old ')",
        "class M:\n def __call__(self, lines): return ['old ' + x for x in lines]\nf = M()",
        "class M:\n def t(self, lines): return ['old ' + x for x in lines]\nf = M().t",
    ],
)
def test_changed_code_translates_again_under_the_same_fingerprint(code):
    def function(text):
        names = {"__name__": "mine", "functools": functools}
        exec(text, names)
        return Function(names["f"], fingerprint="1")

    assert run(function(code)) == ("old", 0)
    assert run(function(code)) == ("old", 2)
    assert run(function(code.replace("old", "new"))) == ("new", 0)


def test_finished_batches_and_systems_survive_a_crash():
    seen, broken = [], [True]

    def fragile(lines):
        if broken and len(seen) >= 100:
            raise MemoryError
        seen.extend(lines)
        return lines

    sets = small_sets()
    systems = {"a": "cat", "b": Function(fragile, fingerprint="1", batch_lines=50)}
    with pytest.raises(FastnoiseError, match="system 'b'"):
        evaluate(sets, systems, cache=CACHE)
    broken.clear()
    assert evaluate(sets, systems, cache=CACHE).reused == {"a": len(sets.inputs), "b": 100}
    assert len(seen) == len(sets.inputs) + CHECKED_LINES


def test_more_variants_cost_only_the_new_lines():
    fewer, more = small_sets(variants=2), small_sets(variants=4)
    evaluate(fewer, {"s": "cat"}, cache=CACHE)
    results = evaluate(more, {"renamed": "cat"}, cache=CACHE)
    assert results.reused == {"renamed": len(fewer.inputs)}
    assert results.score("renamed", "mean") == evaluate(more, {"s": copy}).score("s", "mean")


def test_a_damaged_or_newer_store_is_refused():
    write(CACHE, "\n".join(SOURCE))
    with pytest.raises(DataError, match="delete it"):
        run("cat")
    Path(CACHE).unlink()
    sqlite3.connect(CACHE).execute("PRAGMA user_version = 2").connection.close()
    with pytest.raises(DataError, match="newer than this fastnoise"):
        run("cat")
