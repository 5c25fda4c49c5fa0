"""A transformers model, by its name on the Hugging Face hub or from a folder, as a system."""

import json
import os
import platform
import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from fastnoise.corpus.io.source import Path as FilePath
from fastnoise.errors import FastnoiseError, UsageError, check_range
from fastnoise.evaluate.cache.fingerprint import Fingerprint, stamp_paths
from fastnoise.evaluate.systems import prompts
from fastnoise.evaluate.systems.base import Advance, Answer, Keep, LiveSystem, SystemFailure
from fastnoise.evaluate.systems.families import Request, set_up

BATCH_TOKENS = 2048
_MOST_TOKENS = 1 << 20  # also less than what a tokeniser gives for "no limit"
_GROWTH, _SLACK = 4, 32  # a translation may have 4 tokens for each of its line's, and 32 more


class HuggingFace(LiveSystem):
    """Runs on a GPU if there is one, unless `cpu`. Code that comes with a model is never run.

    The model's family decides how it is told the languages, unless there is a `prompt`. It decodes
    without sampling, with its own number of beams unless `beams` is given.
    """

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
        depends: Sequence[FilePath] = (),
        encoder_decoder_only: bool = False,
    ) -> None:
        super().__init__(depends)
        check_installed("torch", "transformers")
        check_range("The number of tokens in a batch", batch_tokens, 1, _MOST_TOKENS)
        check_range("The number of beams", 1 if beams is None else beams, 1, 100)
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
        self._setup = set_up(
            Request(self._config, self.tokenizer, source_lang, target_lang, prompt)
        )
        self.is_multilingual = self._setup.is_multilingual
        fields = {
            "hf": Path(self._name).name if self._is_local else self._name,
            "revision": self._revision,
            "codes": ",".join(self._setup.codes or ()),
            "beams": beams,
            "prompt": json.dumps(self._setup.prompt.template, ensure_ascii=False),
            "transformers": version("transformers"),
        }
        self.signature = "|".join(f"{name}:{value}" for name, value in fields.items() if value)

    def fingerprint(self, output: Path | None) -> Fingerprint:
        folders = [self._name] if self._is_local else []
        return {"its settings": str(self.signature), **stamp_paths(folders + self.depends, output)}

    def answer(self, lines: list[str], keep: Keep, advance: Advance) -> None:
        model = self.load()  # not held between calls, so that the next system has the memory
        with self._loading():
            tokens = {line: self.encode(line) for line in lines}
        if too_long := [line for line in lines if not self.fits(tokens[line])]:
            keep([prompts.read_answer(line, "", {prompts.TOO_LONG}) for line in too_long])
            for line in too_long:
                del tokens[line]
        beams = self._beams or model.generation_config.num_beams or 1
        # The longest go first, so that a lack of memory shows at once. The rest are shuffled, so
        # that the time so far tells the time left.
        batches = list(self._batches(tokens, beams))
        batches[1:] = random.Random(1).sample(batches[1:], len(batches[1:]))
        for batch in batches:
            try:
                with quiet_transformers():
                    answers = self._generate(model, batch, beams)
            except (RuntimeError, ValueError, IndexError) as error:
                raise SystemFailure(f"failed: {_first_line(error)}") from error
            keep(answers)

    def _batches(self, tokens: dict[str, list[int]], beams: int) -> Iterator[dict[str, list[int]]]:
        """Lines of a like length, from the longest down."""
        waiting = sorted(tokens, key=lambda line: len(tokens[line]))
        while waiting:
            size = max(1, self._batch_tokens // (len(tokens[waiting[-1]]) * beams))
            # Near the model's limit, a long line would cut a shorter one's translation off.
            room = self._room(tokens[waiting[-1]])
            while any(self._room(tokens[line]) > room for line in waiting[-size:]):
                size = (size + 1) // 2
            yield {line: tokens[line] for line in waiting[-size:]}
            del waiting[-size:]

    def load(self, for_training: bool = False) -> Any:
        import torch

        device = None if self._cpu else torch.accelerator.current_accelerator(check_available=True)
        with self._loading() as transformers:
            kind = "Seq2SeqLM" if self._config.is_encoder_decoder else "CausalLM"
            model, loaded = self._load(
                getattr(transformers, f"AutoModelFor{kind}"),
                dtype="auto" if device and not for_training else torch.float32,
                output_loading_info=True,
            )
            if missing := sorted(
                loaded["missing_keys"]
            ):  # they would be filled with random numbers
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
        return int(min(_GROWTH * len(tokens) + _SLACK, limit - taken))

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
        answers = []
        written = outputs[:, inputs.shape[1] if continues else 1 :].tolist()
        for line, tokens, room in zip(batch, written, rooms, strict=True):
            tokens = tokens[first is not None : room]
            end = next((at for at, token in enumerate(tokens) if token in ends), None)
            text = tokenizer.decode(tokens[:end], skip_special_tokens=True)
            if "stop_strings" in forced and "\n" in text:
                text, end = text.partition("\n")[0], 0
            remarks = {prompts.CUT_OFF} if end is None else set()
            answers.append(prompts.read_answer(line, text, remarks))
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
            problem = _first_line(error)
            if "trust_remote_code" in str(error):
                problem = "it needs code of its own, which is never run; wrap it in a --system."
            raise FastnoiseError(f"The model {self._name} cannot be loaded: {problem}") from error


def check_installed(*packages: str) -> None:
    if all(map(find_spec, packages)):
        return
    if (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        raise UsageError(
            "Hugging Face models need PyTorch 2.7 or later, which is not made for Intel Macs; "
            "use Linux, Windows, or Apple silicon with an arm64 Python."
        )
    raise UsageError("A Hugging Face model needs pip install '.[hf]' in a clone.")


@contextmanager
def quiet_transformers() -> Iterator[Any]:
    """Give transformers without its advice, and without progress bars other than for downloads."""
    import transformers

    hub = import_module("huggingface_hub.utils")
    logging: Any = transformers.logging
    level = logging.get_verbosity()
    has_bars = logging.is_progress_bar_enabled() and not hub.are_progress_bars_disabled()
    logging.set_verbosity_error()
    if has_bars:
        logging.disable_progress_bar()
        hub.enable_progress_bars()
    try:
        yield transformers
    finally:
        logging.set_verbosity(level)
        if has_bars:
            logging.enable_progress_bar()


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
