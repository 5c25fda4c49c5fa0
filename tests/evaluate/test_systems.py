import shlex
import time

import psutil
import pytest

from evaluate_cases import PYTHON, copy, small_sets
from fastnoise import FastnoiseError
from fastnoise.evaluate import Command, Function, evaluate


def failure(system, sets=None):
    with pytest.raises(FastnoiseError) as caught:
        evaluate(sets or small_sets(), {"mine": system})
    assert str(caught.value).startswith("The system 'mine' ")
    return str(caught.value)


def python(code):
    return f"{PYTHON} -c {shlex.quote(code)}"


def is_gone(pid):
    deadline = time.monotonic() + 10
    while time.monotonic() < deadline:
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "problem"),
    [
        ("sed 1d", "lines for"),
        ("cat; echo more", "lines for"),
        ("true", "wrote 0 lines for"),
        ("yes", "wrote at least"),
        ("yes | tr -d '\\n'", "over the limit of 50,000 characters"),
        ("cat; exit 3", "exited with status 3"),
        ("kill -9 $$", "killed by signal 9"),
        ("no-such-translator", "exited with status 127"),
        ("printf 'a\\n\\377\\n'", "not UTF-8, in line 2"),
        ("head -1; sleep 600", "wrote nothing for 3 s after 1 of"),
        ("cat; exec >&-; sleep 600", "wrote nothing for 3 s"),
    ],
)
def test_a_failing_command_is_named_with_its_stderr(command, problem):
    timeout = 3 if "sleep" in command else 600
    message = failure(Command(f"echo out of memory >&2; {command}", timeout=timeout))
    assert problem in message
    assert "\n  out of memory" in message


@pytest.mark.slow
def test_a_hanging_command_leaves_no_process_behind(tmp_path):
    stubborn = f"trap '' TERM; sleep 600 & echo $! > {tmp_path}/pid; wait"
    failure(Command(stubborn, timeout=3))
    assert is_gone(int((tmp_path / "pid").read_text()))


@pytest.mark.slow
def test_a_slow_command_that_keeps_writing_is_not_stopped():
    slow = Command('while read -r line; do sleep 0.8; echo "$line"; done', timeout=4)
    sets = small_sets(["ā", "ē", "ī"], "latinize")
    assert evaluate(sets, {"s": slow}).score("s", "mean").value == 100


@pytest.mark.parametrize(
    "change",
    [
        r"text.replace(b'\n', b'\r\n')",
        r"b'\xef\xbb\xbf' + text",
        "text[:-1]",
        "sys.stderr.write('x' * 1_000_000) and text",
    ],
)
def test_line_ends_a_mark_and_a_talkative_stderr_do_not_matter(change):
    sets = small_sets(["zaļa\u2028jūra\x85un\rzeme", "ēka"], "latinize")
    code = f"import sys; text = sys.stdin.buffer.read(); sys.stdout.buffer.write({change})"
    results = evaluate(sets, {"s": python(code)})
    assert results.examples == evaluate(sets, {"s": copy}).examples


@pytest.mark.parametrize(
    ("function", "problem"),
    [
        (lambda lines: lines[1:], "must return exactly one for each"),
        (lambda lines: 1 / 0, "raised ZeroDivisionError"),
        (lambda lines: "text", "returned one string"),
        (lambda lines: [None] * len(lines), "not NoneType"),
        (lambda lines: [f"{line}\nmore" for line in lines], "line break"),
    ],
)
def test_a_failing_function_is_named(function, problem):
    assert problem in failure(function)


def test_all_systems_get_the_same_distinct_lines_once_in_batches():
    first, second = [], []
    systems = {
        "a": lambda lines: first.append(lines) or lines,
        "b": Function(lambda lines: second.append(lines) or lines, batch_lines=50),
    }
    sets = small_sets(variants=10)
    evaluate(sets, systems)
    assert first == [[line for batch in second for line in batch]]
    assert max(map(len, second)) == 50
    assert sorted(first[0]) == sorted(set(sets.grid.flat))
