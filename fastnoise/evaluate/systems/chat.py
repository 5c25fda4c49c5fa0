"""A model behind an OpenAI-compatible chat server, as a system."""

import json
import multiprocessing
import os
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
from fastnoise.evaluate.systems import prompts
from fastnoise.evaluate.systems.base import Advance, Answer, Keep, LiveSystem, SystemFailure, Trust

if TYPE_CHECKING:
    from openai import OpenAI

CONCURRENCY = 4
RETRIES = 8
TIMEOUT = 300.0
KEY_VARIABLE = "OPENAI_API_KEY"
_MOST_REQUESTS = 256
_MESSAGE_CHARACTERS = 500
_SHORTEST_KEY = 8  # a shorter one is a placeholder, such as "none", and may be a word of the text
# Errors that are about one sentence, and would come again on every rerun.
_REMARKS = {"content_filter": prompts.REFUSED, "context_length_exceeded": prompts.TOO_LONG}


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


class Chat(LiveSystem):
    """Sends each line in a request of its own, at temperature 0, and keeps each answer at once.

    `url` is the API's base, such as http://localhost:8000/v1. The key, if the server wants one, is
    in the environment variable `key_variable`. `options` go into each request, as in
    `{"max_tokens": 500}`; None takes one out.
    """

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
        key_variable: str = KEY_VARIABLE,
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
        if key_variable != KEY_VARIABLE and not os.environ.get(key_variable):
            # The name is not shown, since it may be the key, given by mistake.
            raise UsageError("The environment variable that was named for the key is not set.")
        if fixed := {"model", "messages", "stream", "n"} & set(options or {}):
            raise UsageError(f"The request's {min(fixed)!r} cannot be set as an option.")
        self.trust = Trust.VOUCHED if self.depends else Trust.PAID
        self._model, self._url = model, _base_url(url)
        self._prompt = prompts.Prompt(
            prompts.DEFAULT if prompt is None else prompt, source_lang, target_lang
        )
        given = {"temperature": 0, **(options or {})}
        self._options = {name: value for name, value in sorted(given.items()) if value is not None}
        self._key_variable = key_variable
        self._concurrency, self._retries, self._timeout = concurrency, retries, timeout
        settings = "".join(f"{name}:{json.dumps(it)}|" for name, it in self._options.items())
        asked = json.dumps(self._prompt.template, ensure_ascii=False)
        self.signature = f"chat:{model}|server:{self._url}|{settings}prompt:{asked}"

    def fingerprint(self, output: Path | None) -> Fingerprint:
        return {"its request": str(self.signature), **stamp_paths(self.depends, output)}

    def answer(self, lines: list[str], keep: Keep, advance: Advance) -> None:
        from openai import OpenAI

        key = os.environ.get(self._key_variable, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise SystemFailure(f"has a key in {self._key_variable} that is not one line of ASCII.")
        client = OpenAI(
            base_url=self._url,
            api_key=key or "none",
            max_retries=self._retries,
            timeout=self._timeout,
        )
        failures: list[Exception] = []

        def ask(line: str) -> list[Answer]:
            try:
                if not failures:
                    written, remarks = self._request(client, line)
                    return [prompts.read_answer(line, _without(key, written), remarks)]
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
        from openai import BadRequestError

        try:
            response = client.chat.completions.with_raw_response.create(
                model=self._model,
                messages=[{"role": "user", "content": self._prompt(line)}],
                extra_body=self._options,
            )
        except BadRequestError as error:
            if remark := _REMARKS.get(str(error.code)):
                return "", {remark}
            raise SystemFailure(f"{error.message}, for the line {line[:60]!r}.") from None
        try:
            # Unlike msgspec, json reads half of a surrogate pair, as a cut-off answer may end in.
            choice, *_ = msgspec.convert(json.loads(response.text), _Completion).choices
        except ValueError:
            raise SystemFailure(f"its answer is no chat completion: {response.text}") from None
        return _read(choice)


def _read(choice: _Choice) -> tuple[str, set[str]]:
    message = choice.message
    if choice.finish_reason in ("error", "abort"):
        raise SystemFailure("the server gave up in the middle of an answer.")
    if message.refusal or choice.finish_reason == "content_filter":
        return "", {prompts.REFUSED}
    remarks = {prompts.CUT_OFF} if choice.finish_reason == "length" else set()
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


def _explain(error: Exception) -> str:
    cause = f" ({error.__cause__})" if error.__cause__ else ""
    return f"{error}{cause}"


def _without(key: str, text: str) -> str:
    """A server may quote the key back."""
    return text.replace(key, "[key]") if len(key) >= _SHORTEST_KEY else text
