"""A transformers model, by its name on the Hugging Face hub or from a folder, as a system."""

import gc
import json
import os
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy, deepcopy
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastnoise.corpus.io.source import Path as FilePath
from fastnoise.errors import FailedSystemError, UsageError, check_range
from fastnoise.evaluate.cache.fingerprint import Fingerprint, stamp_paths
from fastnoise.evaluate.systems import base, prompts
from fastnoise.evaluate.systems.base import Advance, Answer, Keep, Option, System, SystemFailure
from fastnoise.evaluate.systems.families import Request, set_up
from fastnoise.evaluate.systems.transformers_support import (
    DATE,
    check_installed,
    first_line,
    is_out_of_memory,
    quiet_transformers,
    special_tokens,
    with_fixed_date,
)

BATCH_TOKENS = 2048
_MOST_TOKENS = 1 << 20  # also less than what a tokeniser gives for "no limit"
_GROWTH, _SLACK = 4, 32  # a translation may have 4 tokens for each of its line's, and 32 more
_NEW_TOKENS = Option(
    "--max-new-tokens",
    "N",
    "The most tokens that --hf may write for a line; raise it for a reasoning model.  "
    "[default: 4 for each token of the line, and 32]",
    int,
)


class HuggingFace(System):
    """Runs on a GPU if there is one, unless `cpu`. Code that comes with a model is never run.

    The model's family decides how it is told the languages, unless there is a `prompt`. It decodes
    without sampling, with its own number of beams unless `beams` is given.
    """

    option = Option("--hf", "NAME=MODEL", "A transformers model: its name on the hub, or a folder.")
    takes = (base.PROMPT, base.BEAMS, base.CPU, base.BATCH_LINES, _NEW_TOKENS)
    may_vary = True

    def __init__(
        self,
        model: FilePath,
        *,
        source_lang: str | None = None,
        target_lang: str | None = None,
        prompt: str | None = None,
        beams: int | None = None,
        cpu: bool = False,
        batch_tokens: int = BATCH_TOKENS,
        batch_lines: int = base.MOST_BATCH_LINES,
        max_new_tokens: int | None = None,
        depends: Sequence[FilePath] = (),
        encoder_decoder_only: bool = False,
    ) -> None:
        super().__init__(depends)
        check_installed("torch", "transformers")
        check_range("The number of tokens in a batch", batch_tokens, 1, _MOST_TOKENS)
        check_range("The number of beams", 1 if beams is None else beams, 1, 100)
        if max_new_tokens is not None:
            check_range("The number of new tokens", max_new_tokens, 1, _MOST_TOKENS)
        self._batch_lines, self._new_tokens = base.checked_batch(batch_lines), max_new_tokens
        self._is_local = os.path.isdir(model)
        self._name = os.path.abspath(model) if self._is_local else os.fspath(model)
        self._beams, self._cpu, self._batch_tokens = beams, cpu, batch_tokens
        with self._loading() as transformers:
            # All files come from one commit, even if the hub's branch moves meanwhile.
            config = transformers.utils.cached_file(self._name, "config.json")
            self._revision = None if self._is_local else Path(config).parent.name
            self._config = self._load(transformers.AutoConfig)
            self.tokenizer = self._load(transformers.AutoTokenizer)
        if encoder_decoder_only and not self._config.is_encoder_decoder:
            raise UsageError(
                f"{model} is a {self._config.model_type} model, which has no encoder and decoder. "
                "Hardening trains the encoder of a model such as T5, OPUS-MT, NLLB or M2M100."
            )
        self.is_identified = True
        self.files += [self._name] if self._is_local else []
        self.to_harden = os.fspath(model) if self._config.is_encoder_decoder else None
        self.is_hardened = os.path.isfile(os.path.join(model, "hardening.json"))
        self._set_up(Request(self._config, self.tokenizer, source_lang, target_lang, prompt))

    def _set_up(self, request: Request) -> None:
        self._request, self._setup, self.tokenizer = request, set_up(request), request.tokenizer
        self.is_multilingual = self._setup.is_multilingual
        fields = {
            "hf": Path(self._name).name if self._is_local else self._name,
            "revision": self._revision,
            "codes": ",".join(self._setup.codes or ()),
            "beams": self._beams,
            "new-tokens": self._new_tokens,
            "prompt": json.dumps(self._setup.prompt.template, ensure_ascii=False),
            "transformers": version("transformers"),
        }
        self.signature = "|".join(f"{name}:{value}" for name, value in fields.items() if value)

    @classmethod
    def from_options(
        cls, name: str, values: Sequence[Any], options: Mapping[str, Any]
    ) -> "HuggingFace":
        return cls(*values, **options)

    def for_language(self, code: str) -> "HuggingFace":
        own = copy(self)
        tokenizer = deepcopy(self.tokenizer) if self._setup.codes else self.tokenizer
        own._set_up(self._request._replace(source=code, tokenizer=tokenizer))
        return own

    def fingerprint(self, output: Path | None) -> Fingerprint:
        found = {"its settings": str(self.signature)}
        if device := self._device():  # on the CPU, it is always float32
            found["its device and dtype"] = f"{device.type} {getattr(self._config, 'dtype', None)}"
        if not self._config.is_encoder_decoder:
            found["its date"] = DATE.isoformat()
        folders = [self._name] if self._is_local else []
        return found | stamp_paths(folders + self.depends, output)

    def answer(self, lines: list[str], keep: Keep, advance: Advance) -> None:
        with self._loading():
            tokens = {line: self.encode(line) for line in lines}
        if too_long := [line for line in lines if not self.fits(tokens[line])]:
            keep([prompts.read_answer(line, "", {prompts.TOO_LONG}) for line in too_long])
            for line in too_long:
                del tokens[line]
        try:
            self._translate(self.load(), tokens, keep)
        finally:  # the next system needs the memory
            self._free_memory()

    def _translate(self, model: Any, tokens: dict[str, list[int]], keep: Keep) -> None:
        beams = self._beams or model.generation_config.num_beams or 1
        # The longest go first, so that a lack of memory shows at once. The rest are shuffled, so
        # that the time so far tells the time left.
        waiting = list(self._batches(tokens, beams))
        waiting[1:] = random.Random(1).sample(waiting[1:], len(waiting[1:]))
        waiting.reverse()
        while waiting:
            batch, answers = waiting.pop(), None
            try:
                with quiet_transformers():
                    answers = self._generate(model, batch, beams)
            except (RuntimeError, ValueError, IndexError, MemoryError) as error:
                if len(batch) == 1 or not is_out_of_memory(error):
                    raise SystemFailure(f"failed: {first_line(error)}") from error
            if answers is None:
                self._free_memory()
                items = list(batch.items())
                waiting += [dict(items[: len(items) // 2]), dict(items[len(items) // 2 :])]
            else:
                keep(answers)

    def _device(self) -> Any:
        import torch

        return None if self._cpu else torch.accelerator.current_accelerator(check_available=True)

    def _free_memory(self) -> None:
        import torch

        gc.collect()
        device = self._device()
        getattr(torch, device.type if device else "cuda").empty_cache()

    def _batches(self, tokens: dict[str, list[int]], beams: int) -> Iterator[dict[str, list[int]]]:
        """Lines of a like length, from the longest down."""
        waiting = sorted(tokens, key=lambda line: len(tokens[line]))
        while waiting:
            size = max(1, self._batch_tokens // (len(tokens[waiting[-1]]) * beams))
            size = min(size, self._batch_lines)
            # Near the model's limit, a long line would cut a shorter one's translation off.
            room = self._room(tokens[waiting[-1]])
            while any(self._room(tokens[line]) > room for line in waiting[-size:]):
                size = (size + 1) // 2
            yield {line: tokens[line] for line in waiting[-size:]}
            del waiting[-size:]

    def load(self, for_training: bool = False) -> Any:
        import torch

        device = self._device()
        with self._loading() as transformers:
            kind = "Seq2SeqLM" if self._config.is_encoder_decoder else "CausalLM"
            model, loaded = self._load(
                getattr(transformers, f"AutoModelFor{kind}"),
                dtype="auto" if device and not for_training else torch.float32,
                output_loading_info=True,
            )
            # Missing weights would be filled with random numbers.
            if missing := sorted(loaded["missing_keys"]):
                raise ValueError(f"it lacks {len(missing)} weights, such as {missing[0]}")
            return model.to(device or "cpu").eval()

    def encode(self, line: str) -> list[int]:
        """Return the model's input, with its prefix or language tag."""
        text = self._setup.prompt(line)
        if self._setup.is_chat:
            text = self.tokenizer.apply_chat_template(
                [{"role": "user", "content": text}],
                add_generation_prompt=True,
                tokenize=False,
                enable_thinking=False,
                chat_template=with_fixed_date(self.tokenizer.get_chat_template()),
            )
        encoded = self.tokenizer(text, add_special_tokens=not self._setup.is_chat)
        return list(encoded["input_ids"])

    def encode_translation(self, text: str) -> list[int]:
        return list(self.tokenizer(text_target=text)["input_ids"])

    def fits(self, tokens: list[int]) -> bool:
        return self._room(tokens) > 0

    def _room(self, tokens: list[int]) -> int:
        """How many tokens the translation may have; none if the model cannot read the line."""
        config = self._config.get_text_config()
        limits = [
            getattr(config, name, None) for name in ("max_position_embeddings", "n_positions")
        ]
        limit = min(filter(None, [*limits, self.tokenizer.model_max_length, _MOST_TOKENS]))
        if len(tokens) > limit:
            return 0
        taken = 1 if self._config.is_encoder_decoder else len(tokens)
        return int(min(self._new_tokens or _GROWTH * len(tokens) + _SLACK, limit - taken))

    def _generate(self, model: Any, batch: dict[str, list[int]], beams: int) -> list[Answer]:
        import torch
        from torch.nn.utils.rnn import pad_sequence

        tokenizer, continues = self.tokenizer, not self._config.is_encoder_decoder
        ends = model.generation_config.eos_token_id
        ends = {*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id} - {None}
        pad = min(ends) if tokenizer.pad_token_id is None else tokenizer.pad_token_id
        rooms = list(map(self._room, batch.values()))
        rows = [torch.tensor(tokens) for tokens in batch.values()]
        side = "left" if continues else "right"
        inputs = pad_sequence(rows, True, pad, side).to(model.device)
        mask = pad_sequence(list(map(torch.ones_like, rows)), True, 0, side).to(model.device)
        first = self._setup.first_token
        forced: dict[str, object] = {} if first is None else {"forced_bos_token_id": first}
        if continues and not self._setup.is_chat:  # a plain model goes on past its translation
            forced = {"stop_strings": ["\n"], "tokenizer": tokenizer}
        outputs = model.generate(
            input_ids=inputs,
            attention_mask=mask,
            do_sample=False,
            num_beams=beams,
            num_return_sequences=1,
            max_new_tokens=rooms[-1],
            eos_token_id=sorted(ends),
            forced_eos_token_id=None,  # it would hide that a translation was cut off
            pad_token_id=pad,
            **forced,
        )
        answers, special = [], special_tokens(tokenizer) if continues else None
        written = outputs[:, inputs.shape[1] if continues else 1 :].tolist()
        for line, tokens, room in zip(batch, written, rooms, strict=True):
            tokens = tokens[first is not None : room]
            end = next((at for at, token in enumerate(tokens) if token in ends), None)
            # A language model's special tokens may mark its reasoning, so they are removed later.
            text = tokenizer.decode(tokens[:end], skip_special_tokens=not continues)
            if "stop_strings" in forced and "\n" in text:
                text, end = text.partition("\n")[0], 0
            remarks = {prompts.CUT_OFF} if end is None else set()
            answers.append(prompts.read_answer(line, text, remarks, special))
        return answers

    def _load(self, kind: Any, **options: object) -> Any:
        return kind.from_pretrained(
            self._name, revision=self._revision or "main", trust_remote_code=False, **options
        )

    @contextmanager
    def _loading(self) -> Iterator[Any]:
        try:
            with quiet_transformers() as transformers:
                yield transformers
        except Exception as error:  # transformers and the hub raise many kinds
            problem = first_line(error)
            if "trust_remote_code" in str(error):
                problem = "it needs code of its own, which is never run; wrap it in a --system."
            message = f"The model {self._name} cannot be loaded: {problem}"
            raise FailedSystemError(message) from error
