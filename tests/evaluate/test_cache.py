import functools
import os
import sqlite3
from pathlib import Path

import pytest

from evaluate_cases import SOURCE, copy, small_sets
from fastnoise import DataError, FailedSystemError, FastnoiseError, FastnoiseWarning
from fastnoise.evaluate import Command, Function, evaluate

pytestmark = pytest.mark.usefixtures("in_tmp_path")
CACHE = "out/kept.sqlite"
OLD, NEW = "s/^/old /", "s/^/new /"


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


def test_a_change_to_a_single_line_never_gets_the_old_score():
    sets, scores = small_sets(), []
    write("run.sh", "sed -f model")
    for model in ("", f"s/{SOURCE[17]}/other words/"):
        write("model", model)
        results = evaluate(sets, {"s": "sh run.sh"}, references=[SOURCE], cache=CACHE)
        scores.append(results.score("s", "clean", "bleu").value)
    assert scores[0] == pytest.approx(100) != scores[1]


def test_a_command_is_reused_only_on_the_user_s_word():
    write("model", OLD)
    assert [run("sed -f model") for _ in range(2)] == [("old", 0)] * 2
    assert run("sed -f model", reuse=["s"]) == ("old", 2)
    assert run("sed -f model | cat", reuse=["s"]) == ("old", 0)
    write("model", NEW)
    assert run("sed -f model", resume=True) == ("new", 0)  # the last run was not interrupted
    assert run("sed -f model", reuse=["s"]) == ("new", 2)


@pytest.mark.parametrize("padding", [0, 2_000_000])
@pytest.mark.parametrize("path", ["deep/.venv/model", "deep", "."])
def test_with_depends_a_command_is_reused_until_that_changes(path, padding):
    for word in ("old", "new"):
        write("deep/.venv/model", f"s/^/{word} /\n#{'x' * padding}")
        system = Command("sed -f deep/.venv/model", depends=[path])
        assert [run(system) for _ in range(2)] == [(word, 0), (word, 2)]
    assert run(system, fresh=True) == ("new", 0)


def test_reuse_drops_what_an_earlier_model_wrote_for_other_lines():
    write("model", OLD)
    evaluate(small_sets(), {"s": "sed -f model"}, cache=CACHE)
    write("model", NEW)
    evaluate(small_sets(sample=3), {"s": "sed -f model"}, cache=CACHE)
    results = evaluate(small_sets(), {"s": "sed -f model"}, cache=CACHE, reuse=["s"])
    assert {example.translation[:3] for example in results.examples} == {"new"}
    assert results.reused["s"] == len(small_sets(sample=3).inputs)


@pytest.mark.parametrize("resume", [False, True])
def test_an_interrupted_run_resumes_with_its_own_lines_alone(resume):
    sets, crashing = small_sets(), "sed -f model; echo >> calls; test $(wc -l < calls) != 3"
    systems = {"a": Command(crashing, batch_lines=50), "b": "sed -f model"}
    write("model", OLD)
    write("calls", "\n" * 3)
    evaluate(sets, systems, cache=CACHE)
    write("model", NEW)
    write("calls", "")
    with pytest.raises(FailedSystemError, match="system 'a'"):
        evaluate(sets, systems, cache=CACHE)
    results = evaluate(sets, systems, cache=CACHE, resume=resume)
    assert results.reused == {"a": 100 if resume else 0, "b": 0}
    assert {example.translation[:3] for example in results.examples} == {"new"}


def test_a_model_that_changes_during_the_run_is_not_cached():
    write("model", OLD)
    write("next", NEW)
    system = Command("cp next model; sed -f model", depends=["model"])
    with pytest.warns(FastnoiseWarning, match="model changed while 's' ran"):
        run(system)
    write("model", OLD)
    with pytest.warns(FastnoiseWarning):
        assert run(system) == ("new", 0)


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
    results = evaluate(sets, systems, cache=CACHE, resume=True)
    assert results.reused == {"a": len(sets.inputs), "b": 100}
    assert len(seen) == len(sets.inputs)


def test_more_variants_cost_only_the_new_lines():
    fewer, more = small_sets(variants=2), small_sets(variants=4)
    evaluate(fewer, {"s": "cat"}, cache=CACHE)
    results = evaluate(more, {"renamed": "cat"}, cache=CACHE, reuse=["renamed"])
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
