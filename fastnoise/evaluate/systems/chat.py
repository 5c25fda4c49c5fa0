"""A model behind an OpenAI-compatible chat server, as a system."""

import copy
import json
import multiprocessing
import os
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import SplitResult, urlsplit

import msgspec

from fastnoise.corpus.io.source import Path as FilePath
from fastnoise.errors import UsageError, check_range
from fastnoise.evaluate.cache.fingerprint import Fingerprint, stamp_paths
from fastnoise.evaluate.sets import NoisySets
from fastnoise.evaluate.systems import base, prompts
from fastnoise.evaluate.systems.base import Advance, Answer, Keep, Option, System, SystemFailure

if TYPE_CHECKING:
    from openai import OpenAI

CONCURRENCY = 4
RETRIES = 8
TIMEOUT = 300.0
KEY_VARIABLE = "OPENAI_API_KEY"
_MOST_REQUESTS = 256
_MESSAGE_CHARACTERS = 500
_SHORTEST_KEY = 8  # a shorter one is a placeholder, such as "none", and is not hidden in errors
_SECRET = re.compile(r"(?=.*[\d_-])\S{16,}|\S{32,}")  # a key that no translation holds by chance
# How OpenAI, vLLM, llama.cpp and others say that one line is too long for the model.
_TOO_LONG = re.compile(
    r"(?i)context[ _](?:length|size|window)|maximum model length|(?:prompt|input) is too long"
    r"|`inputs` (?:tokens \+|must have less than)"
)
_COMPLETE = ("", "stop", "eos", "eos_token", "end_turn", "stop_sequence")
_ABANDONED = ("error", "abort", "insufficient_system_resource")


class _Part(msgspec.Struct):
    type: str
    text: str = ""


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: Any = None
    reasoning_content: Any = None


class _Choice(msgspec.Struct):
    message: _Message = msgspec.field(default_factory=_Message)
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]


class Chat(System):
    """Sends each line in a request of its own, at temperature 0, and keeps each answer at once.

    `url` is the API's base, such as http://localhost:8000/v1. `key_variable` names the environment
    variable with this server's key, and "" sends none. Without it, OPENAI_API_KEY is sent if the
    run has no other server. `options` go into each request, as in `{"max_tokens": 500}`; None
    takes one out.
    """

    option = Option("--chat", "NAME=MODEL@URL", "A model behind an OpenAI-compatible server.")
    takes = (
        base.PROMPT,
        base.TIMEOUT,
        Option("--chat-option", "KEY=JSON", "Add to each request: max_tokens=500.", None, True),
        Option(
            "--key-variable",
            "[NAME=]VARIABLE",
            "The environment variable with the API key of the system NAME.  "
            "[default: OPENAI_API_KEY, if there is only one server]",
            can_repeat=True,
        ),
        Option("--concurrency", "N", "Chat requests at a time.  [default: 4]", int),
    )
    may_vary = True

    def __init__(
        self,
        model: str,
        url: str,
        *,
        source_lang: str | None = None,
        target_lang: str | None = None,
        prompt: str | None = None,
        options: Mapping[str, object] | None = None,
        key_variable: str | None = None,
        concurrency: int = CONCURRENCY,
        retries: int = RETRIES,
        timeout: float = TIMEOUT,
        depends: Sequence[FilePath] = (),
    ) -> None:
        super().__init__(depends)
        if not find_spec("openai"):
            raise UsageError("A chat server needs a client: pip install '.[chat]' in a clone.")
        check_range("The number of requests at a time", concurrency, 1, _MOST_REQUESTS)
        check_range("The number of retries", retries, 0, 100)
        if not timeout > 0:
            raise UsageError("The timeout must be more than 0 seconds.")
        if key_variable and key_variable != KEY_VARIABLE and not os.environ.get(key_variable):
            # The name is not shown, since it may be the key, given by mistake.
            raise UsageError("The environment variable that was named for the key is not set.")
        if fixed := {"model", "messages", "stream", "n"} & set(options or {}):
            raise UsageError(f"The request's {min(fixed)!r} cannot be set as an option.")
        self._model, self._url = model, _base_url(url)
        given = {"temperature": 0, **(options or {})}
        self._options = {name: value for name, value in sorted(given.items()) if value is not None}
        self._key_variable = KEY_VARIABLE if key_variable is None else key_variable
        self._is_key_named = key_variable is not None
        self._concurrency, self._retries, self._timeout = concurrency, retries, timeout
        self._template, self._target = prompts.DEFAULT if prompt is None else prompt, target_lang
        self._set_up(source_lang)

    def _set_up(self, source_lang: str | None) -> None:
        self._prompt = prompts.Prompt(self._template, source_lang, self._target)
        settings = "".join(f"{name}:{json.dumps(it)}|" for name, it in self._options.items())
        asked = json.dumps(self._prompt.template, ensure_ascii=False)
        self.signature = f"chat:{self._model}|server:{self._url}|{settings}prompt:{asked}"

    @classmethod
    def from_options(cls, name: str, values: Sequence[Any], options: Mapping[str, Any]) -> "Chat":
        model, _, address = values[0].partition("@http")  # a model's name may have an @ of its own
        if not model or not address:
            raise UsageError("Write --chat NAME=MODEL@URL, as in a=qwen3@http://localhost:8000/v1.")
        others = dict(options)
        variables = dict(it.rpartition("=")[::2] for it in others.pop("key_variable", ()))
        request = {key: _json_or_text(text) for key, text in others.pop("chat_option", ())}
        variable = variables.get(name, variables.get(""))
        chat = cls(model, f"http{address}", options=request, key_variable=variable, **others)
        chat._is_key_named = name in variables
        return chat

    def prepared(self, name: str, sets: NoisySets, systems: Sequence[System]) -> "Chat":
        """With several servers, a key goes only to the one that it was named for."""
        chats = [each for each in systems if isinstance(each, Chat)]
        servers = {urlsplit(each._url)[:2] for each in chats}
        if self._is_key_named or len(servers) == 1 or not self._key():
            return self
        if not any(each._is_key_named for each in chats):
            raise UsageError(
                f"There are {len(servers)} chat servers, and the key in {self._key_variable} is "
                f"named for none of them. Give --key-variable {name}={self._key_variable} for each "
                f"system that should get it, or --key-variable {name}= to send no key."
            )
        own = copy.copy(self)
        own._key_variable = ""
        return own

    def for_language(self, code: str) -> "Chat":
        own = copy.copy(self)
        own._set_up(code)
        return own

    def _key(self) -> str:
        return os.environ.get(self._key_variable, "").strip()

    def fingerprint(self, output: Path | None) -> Fingerprint:
        return {"its request": str(self.signature), **stamp_paths(self.depends, output)}

    def answer(self, lines: list[str], keep: Keep, advance: Advance) -> None:
        from openai import OpenAI

        key = self._key()
        if not (key.isascii() and key.isprintable()):
            raise SystemFailure(f"has a key in {self._key_variable} that is not one line of ASCII.")
        client = OpenAI(
            base_url=self._url,
            api_key=key or "none",
            max_retries=self._retries,
            timeout=self._timeout,
        )
        if self._key_variable != KEY_VARIABLE or not key:  # the client reads these with that key
            client.organization = client.project = None
        failures: list[Exception] = []

        def ask(line: str) -> list[Answer]:
            try:
                if not failures:
                    written, remarks = self._request(client, line)
                    if _SECRET.fullmatch(key) and key in written:
                        raise SystemFailure("its answer holds the API key, which is never stored.")
                    return [prompts.read_answer(line, written, remarks)]
            except Exception as error:
                failures.append(error)
            return []

        # Unlike ThreadPoolExecutor's, these threads do not make Ctrl-C wait for a slow server.
        with client, ThreadPool(self._concurrency) as pool:
            answers = pool.imap_unordered(ask, lines)
            try:
                # After a failure, the requests under way are still paid for, so they are awaited.
                for ready in filter(None, answers):
                    keep(ready)
            finally:
                with suppress(StopIteration, multiprocessing.TimeoutError):
                    while True:
                        keep(answers.next(0))
        if failures:
            problem = " ".join(_without(key, _explain(failures[0])).split())[:_MESSAGE_CHARACTERS]
            # The cause is left out, since it holds the request with its key.
            raise SystemFailure(f"failed at {self._url}: {problem}") from None

    def _request(self, client: "OpenAI", line: str) -> tuple[str, set[str]]:
        """The client retries HTTP errors. This retries an answer that the server abandoned."""
        for attempt in range(self._retries + 1):
            time.sleep(min(attempt * 0.25, 2))
            choice = self._send(client, line)
            if isinstance(choice, str):
                return "", {choice}
            if (choice.finish_reason or "").lower() not in _ABANDONED:
                return _read(choice)
        raise SystemFailure("the server gave up in the middle of an answer, again and again.")

    def _send(self, client: "OpenAI", line: str) -> _Choice | str:
        """Return the answer, or a remark for an error that would come again for this line."""
        from openai import APIStatusError

        try:
            response = client.chat.completions.with_raw_response.create(
                model=self._model,
                messages=[{"role": "user", "content": self._prompt(line)}],
                extra_body=self._options,
            )
        except APIStatusError as error:
            said = error.response.text
            if error.status_code in (401, 403) and not self._key():
                raise SystemFailure(f"it wants a key; give --key-variable. {said}") from None
            if error.status_code not in (400, 413, 422):
                raise
            if error.code == "content_filter":
                return prompts.REFUSED
            if error.status_code == 413 or _TOO_LONG.search(said):
                return prompts.TOO_LONG
            if "temperature" in self._options and "temperature" in said.lower():
                cure = "it refuses the temperature; give --chat-option temperature=null."
                raise SystemFailure(f"{cure} {error.message}") from None
            raise SystemFailure(f"{error.message}, for the line {line[:60]!r}.") from None
        try:
            # Unlike msgspec, json reads half of a surrogate pair, as a cut-off answer may end in.
            choice, *_ = msgspec.convert(json.loads(response.text), _Completion).choices
        except ValueError:
            raise SystemFailure(f"its answer is no chat completion: {response.text}") from None
        return choice


def _read(choice: _Choice) -> tuple[str, set[str]]:
    message, reason = choice.message, (choice.finish_reason or "").lower()
    if message.refusal or reason == "content_filter":
        return "", {prompts.REFUSED}
    remarks = set() if reason in _COMPLETE else {prompts.CUT_OFF}
    parts = message.content or ""
    if isinstance(parts, str):
        parts = [_Part("text", parts)]
    if message.reasoning or message.reasoning_content or any(p.type != "text" for p in parts):
        remarks.add(prompts.REASONING)
    return "".join(part.text for part in parts if part.type == "text"), remarks


def _base_url(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address:
        raise UsageError("A chat server's URL must be like http://localhost:8000/v1.")
    if "@" in parts.netloc or parts.query:
        raise UsageError(
            "A chat server's URL goes into reports, so it cannot hold a password or a query; "
            f"put the key into {KEY_VARIABLE}."
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions") if parts.path[1:] else "/v1"
    return SplitResult(parts.scheme, parts.netloc, path, "", "").geturl()


def _json_or_text(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _explain(error: Exception) -> str:
    cause = f" ({error.__cause__})" if error.__cause__ else ""
    return f"{error}{cause}"


def _without(key: str, text: str) -> str:
    """A server may quote the key back in an error."""
    return text.replace(key, "[key]") if len(key) >= _SHORTEST_KEY else text
