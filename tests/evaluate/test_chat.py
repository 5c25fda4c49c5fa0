"""Chat servers: a mock on loopback for the faults, and a real one."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path

import pytest

from evaluate_cases import SOURCE, real_sets, small_sets
from fastnoise import FastnoiseError, FastnoiseWarning, UsageError
from fastnoise.evaluate import Chat, NoisySets, costs, evaluate
from marian_cases import wait_for
from support import EXAMPLES, require

KEY = "sk-not-a-real-key"
CACHE = "kept.sqlite"
REASONING, TOO_LONG = "with reasoning removed", "left out as too long"
HARMONY = "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>f"


def completion(content, finish="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish}
    return 200, {"choices": [choice]}


class Server(ThreadingHTTPServer):
    """`answer` gets a request's text, and returns a status and a body."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answer = lambda text: completion(text.upper())
        self.requests, self.keys, self.busy, self.busiest = [], set(), [], 0
        self.organisations = set()

    def handle_error(self, *_):
        """A client that has timed out is gone."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request)
        server.keys.add(self.headers["Authorization"])
        server.organisations.add(self.headers["OpenAI-Organization"])
        server.busy.append(None)
        server.busiest = max(server.busiest, len(server.busy))
        status, body = server.answer(request["messages"][0]["content"])
        server.busy.pop()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with Server() as made:
        threading.Thread(target=made.serve_forever, args=(0.01,), daemon=True).start()
        yield made
        made.shutdown()


@pytest.fixture
def server(tmp_path, monkeypatch):
    require(find_spec("openai"), "needs the chat extra")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with serving() as made:
        yield made


def chat(server, **options):
    return {"s": Chat("model", server.url, **{"prompt": "{text}"} | options)}


@pytest.mark.slow
def test_the_sentence_goes_into_the_prompt_as_text_at_temperature_0(server):
    line = "{text} {0} {target_lang} %s \\1 }"
    options = {
        "source_lang": "lav",
        "target_lang": "sr-Latn",
        "prompt": "{a} {target_lang}: {text}",
    }
    evaluate(real_sets([line], ["b"]), chat(server, **options))
    (request, *_) = (each for each in server.requests if line in each["messages"][0]["content"])
    assert request["messages"] == [{"role": "user", "content": f"{{a}} Serbian (Latin): {line}"}]
    assert (request["model"], request["temperature"]) == ("model", 0)


@pytest.mark.slow
def test_requests_at_a_time_are_bounded(server):
    server.answer = lambda text: time.sleep(0.02) or completion(text)
    evaluate(small_sets(variants=1), chat(server, concurrency=3))
    assert server.busiest == 3


@pytest.mark.slow
def test_rate_limits_server_errors_and_time_outs_are_retried(server):
    faults = [lambda: (429, {}), lambda: (503, {}), lambda: time.sleep(3) or (500, {})]
    server.answer = lambda text: faults.pop()() if faults else completion(text)
    results = evaluate(real_sets(["a"], ["b"]), chat(server, timeout=1, concurrency=1))
    assert (results.examples[0].noisy_translation, faults) == ("b", [])


def test_odd_answers_have_their_treatment_and_are_counted_also_when_kept(server):
    answers = {
        "lines": (completion("a\n\n b \r\nc"), "a b c", "joined from several lines"),
        "empty": (completion(None), "", "empty"),
        "refused": (completion(None, refusal="No."), "", "refused"),
        "cut": (completion("half a", "length"), "half a", "cut off"),
        "think": (completion("<think>hm\n</think>\nd"), "d", REASONING),
        "thought": (completion("<thought>hm</thought>e"), "e", REASONING),
        "harmony": (completion(HARMONY), "f", REASONING),
        "stripped": (completion("analysisHm.assistantfinalg"), "g", REASONING),
        "model": (completion("h", "model_length"), "h", "cut off"),
        "unknown": (completion("i", "something_new"), "i", "cut off"),
        "long": ((400, {"error": {"code": "context_length_exceeded"}}), "", TOO_LONG),
        "vllm": ((400, {"message": "This model's maximum context length is 8."}), "", TOO_LONG),
        "llama": ((400, {"error": {"type": "exceed_context_size_error"}}), "", TOO_LONG),
    }
    server.answer = lambda text: answers[text][0] if text in answers else completion(text)
    sets = real_sets([f"line {n}" for n in range(len(answers))], list(answers))
    for reuse in ([], [], ["s"]):
        results = evaluate(sets, chat(server), cache=CACHE, reuse=reuse)
        found = {it.noisy_source: it.noisy_translation for it in results.examples}
        assert found == {line: text for line, (_, text, _) in answers.items()}
        assert results.remarks["s"] == Counter(remark for *_, remark in answers.values())


@pytest.mark.slow
def test_an_interrupted_run_never_pays_twice(server):
    sets, paid = small_sets(variants=1), []

    def answer(text):
        if len(paid) == 30 and not Path("mended").exists():
            return 401, {"error": {"message": "no credit"}}
        paid.append(text)
        return completion(text)

    server.answer = answer
    with pytest.raises(FastnoiseError, match="no credit"):
        evaluate(sets, chat(server, concurrency=1), cache=CACHE)
    Path("mended").touch()
    cost = costs(sets, chat(server), cache=CACHE, resume=True)["s"]
    assert cost == (len(sets.inputs) - 30, 30, len(SOURCE), 0)
    evaluate(sets, chat(server, concurrency=1), cache=CACHE, resume=True)
    assert sorted(paid[: len(sets.inputs)]) == sorted(sets.inputs)
    assert paid[len(sets.inputs) :] == SOURCE  # once more, for the floor


@pytest.mark.slow
def test_a_varying_system_has_a_floor_and_keeps_its_paid_answers(server):
    sets = small_sets(variants=1)
    assert evaluate(sets, chat(server)).floors["s"].value == 0
    server.answer = lambda text: completion(f"{text} {len(server.requests)}")
    first = evaluate(sets, chat(server), cache=CACHE)
    assert 5 < first.floors["s"].value < first.score("s", "mean").value
    again = evaluate(sets, chat(server), cache=CACHE, reuse=["s"])
    assert (again.reused["s"], again.floors) == (len(sets.inputs), first.floors)


@pytest.mark.slow
def test_another_model_behind_the_same_name_never_gets_the_old_score(server):
    sets = small_sets(variants=1)
    evaluate(sets, chat(server), cache=CACHE)
    server.answer = completion
    results = evaluate(sets, chat(server), references=[SOURCE], cache=CACHE)
    assert results.score("s", "clean", "bleu").value == pytest.approx(100)


@pytest.mark.slow
def test_a_small_run_does_not_cost_the_paid_answers_of_a_large_one(server):
    sets = small_sets(variants=1)
    evaluate(sets, chat(server), cache=CACHE)
    evaluate(small_sets(variants=1, sample=3), chat(server), cache=CACHE)
    assert evaluate(sets, chat(server), cache=CACHE, reuse=["s"]).translated["s"] == 0


def test_an_answer_that_holds_a_placeholder_key_is_not_edited(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "anything")
    server.answer = completion
    (example,) = evaluate(real_sets(["a"], ["I do not want anything."]), chat(server)).examples
    assert example.noisy_translation == "I do not want anything."


@pytest.mark.parametrize(
    ("naming", "sent"),
    [
        ((), None),
        (("--key-variable=OTHER",), None),
        (("--key-variable=a=OPENAI_API_KEY",), [(KEY, "org"), ("none", None)]),
        (("--key-variable=b=OTHER",), [("none", None), ("other-key", None)]),
        (("--key-variable=a=", "--key-variable=OTHER"), [("none", None), ("none", None)]),
    ],
)
def test_a_key_goes_only_to_the_server_that_it_was_named_for(
    run, server, monkeypatch, naming, sent
):
    for name, value in {
        "OPENAI_API_KEY": KEY,
        "OPENAI_ORG_ID": "org",
        "OTHER": "other-key",
    }.items():
        monkeypatch.setenv(name, value)
    with serving() as second:
        options = ("--lang=lv", "--types=latinize", "--sample=2", "--prompt={text}", "-oout")
        systems = f"--chat=a=m@{server.url}", f"--chat=b=m@{second.url}"
        done = run("evaluate", EXAMPLES / "corpus.lv", *options, *systems, *naming, check=False)
    got = [(each.keys, each.organisations) for each in (server, second)]
    if sent:
        assert got == [({f"Bearer {key}"}, {organisation}) for key, organisation in sent]
    else:
        assert (done.returncode, got) == (2, [(set(), set())] * 2)
        assert b"--key-variable a=" in done.stderr


def test_an_abandoned_answer_is_retried(server):
    faults = [completion("half", reason) for reason in ("insufficient_system_resource", "abort")]
    server.answer = lambda text: faults.pop() if faults else completion(text)
    results = evaluate(real_sets(["a"], ["b"]), chat(server, concurrency=1))
    assert (results.examples[0].translation, results.remarks) == ("a", {})


def test_a_refused_temperature_is_named_with_its_cure(server):
    refusal = 400, {"error": {"message": "Unsupported value: 'temperature' does not support 0."}}
    server.answer = lambda text: (
        refusal if "temperature" in server.requests[-1] else completion(text)
    )
    with pytest.raises(FastnoiseError, match="--chat-option temperature=null"):
        evaluate(real_sets(["a"], ["b"]), chat(server))
    assert evaluate(real_sets(["a"], ["b"]), chat(server, options={"temperature": None})).examples


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("pt-BR", "Brazilian Portuguese"),
        ("pt_PT", "European Portuguese"),
        ("prs", "Dari"),
        ("pt", "Portuguese"),
    ],
)
def test_a_prompt_names_the_regional_language(server, code, name):
    system = chat(server, prompt="{target_lang}: {text}", target_lang=code)["s"]
    assert f'"{name}: {{text}}"' in system.signature


def test_each_language_of_a_test_set_gets_its_own_prompt(server):
    with pytest.warns(FastnoiseWarning, match="the first is used"):
        sets = NoisySets(["die\tde", "die\ten"], None, real={"r": ["a", "b"]}, lang_field="2")
    evaluate(sets, chat(server, prompt="{source_lang} {text}", source_lang="de"))
    asked = {each["messages"][0]["content"] for each in server.requests}
    assert asked == {"German die", "English die", "German a", "English b"}


@pytest.mark.slow
@pytest.mark.parametrize("status", [200, 401])
def test_the_key_reaches_the_server_and_nothing_else(cli, server, status):
    server.answer = lambda text: (status, completion(f"{text} {KEY}")[1] | {"error": KEY})
    options = ("--lang=lv", "--target-lang=en", "--types=latinize", "--sample=5", "--variants=1")
    done = cli(
        *("evaluate", EXAMPLES / "corpus.lv", *options, f"--chat=s=a@b@{server.url}", "-oout"),
        "--debug",
        env=os.environ | {"OPENAI_API_KEY": KEY},
        check=False,
    )
    assert (server.keys, server.requests[0]["model"]) == ({f"Bearer {KEY}"}, "a@b")
    assert "Latvian text into English" in server.requests[0]["messages"][0]["content"]
    written = [done.stdout, done.stderr, *map(Path.read_bytes, Path("out").iterdir())]
    assert not any(KEY.encode() in text for text in written)
    with pytest.raises(UsageError, match="cannot hold a password"):
        Chat("model", f"http://user:{KEY}@127.0.0.1/v1", prompt="{text}")


@pytest.mark.slow
def test_a_dry_run_says_what_it_would_send_and_sends_nothing(cli, server):
    options = ("--lang=lv", "--types=latinize", "--sample=7", "--prompt={text}", "-oout")
    command = ("evaluate", EXAMPLES / "corpus.lv", *options, f"--chat=s=m@{server.url}")
    assert b"s: will be sent 14 new lines, and 7 once more" in cli(*command, "--dry-run").stderr
    assert (server.requests, Path("out").exists()) == ([], False)
    assert b"7 sentences (a sample of 40)" in cli(*command).stdout
    assert len(server.requests) == 21


@pytest.mark.slow
def test_a_real_server_translates(tmp_path, monkeypatch):
    require(find_spec("openai") and find_spec("uvicorn"), "needs transformers[serving]")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]

    def is_up():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    serve = [sys.executable, "-m", "transformers.cli.transformers", "serve", "--host=127.0.0.1"]
    with subprocess.Popen([*serve, f"--port={port}", "--device=cpu", "--dtype=float32"]) as process:
        try:
            wait_for(is_up, 300)
            system = Chat(
                *("HuggingFaceTB/SmolLM2-135M-Instruct", f"http://127.0.0.1:{port}"),
                source_lang="fr",
                target_lang="en",
                concurrency=1,
                options={"max_tokens": 12},
            )
            sets = real_sets(["Le chat est noir."], ["Le chien est blanc."])
            (example,) = evaluate(sets, {"s": system}, cache=tmp_path / CACHE).examples
        finally:
            process.kill()
    assert example.translation
    assert example.noisy_translation
