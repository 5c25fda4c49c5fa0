"""How each family of transformers models is told which languages to translate."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from fastnoise.errors import UsageError, warn
from fastnoise.evaluate.systems import prompts
from fastnoise.noise.languages import resolve_code

# Codes of NLLB and OPUS-MT that stand for a language which users name otherwise.
_MODELS_OWN = {"pbt": "ps", "fuv": "ff", "quy": "qu", "pob": "pt-br"}
_VARIETIES = {"prs": "Dari", "fa-af": "Dari", "tw": "Twi", "twi": "Twi"}


class Setup(NamedTuple):
    """`prompt` wraps each line. `codes` are the family's own for the source and the target."""

    prompt: prompts.Prompt
    codes: tuple[str, str] | None = None
    first_token: int | None = None
    is_chat: bool = False
    is_multilingual: bool = True


class Request(NamedTuple):
    config: Any
    tokenizer: Any
    source: str | None
    target: str | None
    prompt: str | None

    def wrapped(self, usual: str) -> prompts.Prompt:
        template = usual if self.prompt is None else self.prompt
        return prompts.Prompt(template, self.source, self.target)


def set_up(request: Request) -> Setup:
    """Also gives the tokeniser its languages, where it takes them."""
    if not request.config.is_encoder_decoder:
        return _language_model(request)
    # NLLB is an M2M100 model with another tokeniser, so the tokeniser decides first.
    by_tokenizer = type(request.tokenizer).__name__.removesuffix("Fast").removesuffix("Tokenizer")
    family = _FAMILIES.get(by_tokenizer.lower()) or _FAMILIES.get(request.config.model_type)
    if family:
        return family(request)
    if request.prompt is None:
        raise UsageError(
            f"It is not known how a {request.config.model_type} model is told its languages; give "
            "a --prompt, which may be just {text}."
        )
    return Setup(request.wrapped("{text}"))


def _language_model(request: Request) -> Setup:
    is_chat = bool(request.tokenizer.chat_template)
    if not is_chat and request.prompt is None:
        raise UsageError("This model has no chat template; give a --prompt for it to continue.")
    return Setup(request.wrapped(prompts.DEFAULT), is_chat=is_chat)


def _marian(request: Request) -> Setup:
    """A model of several target languages wants a token such as >>fra<< first."""
    tokens = [it for it in request.tokenizer.get_vocab() if it[:2] == ">>" and it[-2:] == "<<"]
    if len(tokens) < 2 or request.prompt is not None:
        return Setup(request.wrapped("{text}"), is_multilingual=len(tokens) > 1)
    code = nearest_code(request.target, [token[2:-2] for token in tokens], "--target-lang")
    return Setup(request.wrapped(f">>{code}<< {{text}}"))


def _t5(request: Request) -> Setup:
    """MADLAD-400 wants a token such as <2fr> first, and T5 and Flan-T5 an instruction."""
    codes = [it[2:-1] for it in request.tokenizer.get_vocab() if it[:2] == "<2" and it[-1] == ">"]
    if codes and request.prompt is None:
        return Setup(
            request.wrapped(f"<2{nearest_code(request.target, codes, '--target-lang')}> {{text}}")
        )
    if request.prompt is None:
        request = request._replace(source=_plain(request.source), target=_plain(request.target))
        _check_t5_pair(request)
    return Setup(request.wrapped("translate {source_lang} to {target_lang}: {text}"))


def _plain(code: str | None) -> str | None:
    """T5 knows "French", and no "Canadian French"."""
    return found.language if code and (found := resolve_code(code)) else code


def _check_t5_pair(request: Request) -> None:
    """T5 writes German for a language that it never learnt.

    Flan-T5, which has gated layers, lists the same pairs in its config but knows many more.
    """
    tasks = " ".join(getattr(request.config, "task_specific_params", None) or ())
    pairs = re.findall(r"translation_([a-z]+)_to_([a-z]+)", tasks)
    asked = (request.source, request.target)
    if pairs and all(asked) and asked not in pairs and not request.config.is_gated_act:
        known = ", ".join(f"{source} to {target}" for source, target in pairs)
        raise UsageError(
            f"This model translates {known}, not {request.source} to {request.target}. If it was "
            "trained further for that pair, give the --prompt that it was trained with."
        )


def _m2m100(request: Request) -> Setup:
    return _with_codes(request, request.tokenizer.lang_code_to_id, request.tokenizer.get_lang_id)


def _language_tokens(request: Request) -> Setup:
    """NLLB has tokens such as lvs_Latn, and mBART-50 such as lv_LV."""
    codes = [token for token in request.tokenizer.get_added_vocab() if "_" in token[2:4]]
    return _with_codes(request, codes, request.tokenizer.convert_tokens_to_ids)


def _with_codes(request: Request, codes: Iterable[str], token: Callable[[str], int]) -> Setup:
    source = nearest_code(request.source, codes, "--lang")
    target = nearest_code(request.target, codes, "--target-lang")
    request.tokenizer.src_lang, request.tokenizer.tgt_lang = source, target
    return Setup(request.wrapped("{text}"), (source, target), token(target))


def nearest_code(wanted: str | None, codes: Iterable[str], option: str) -> str:
    """Return the model's own code that is nearest to the wanted language."""
    if not wanted:
        raise UsageError(f"This model translates several languages; give {option}.")
    codes = sorted(codes, key=lambda code: (len(code), code))
    asked = _Tag.of(wanted)
    tags = {code: _Tag.of(code) for code in codes}
    same = [code for code, tag in tags.items() if tag.language == asked.language]
    if not same:
        raise UsageError(f"This model has no language {wanted!r}; it has {', '.join(codes)}.")

    def distance(code: str) -> tuple[bool, ...]:
        tag = tags[code]
        return (
            prompts.subtags(code) != prompts.subtags(wanted),
            tag.script != asked.script,
            tag.region != asked.region,
            bool(tag.region),
            tag.variety != asked.variety,
        )

    best = min(same, key=distance)
    if tags[best].script != asked.script:
        warn(f"This model has {wanted!r} only in another script, as {best}.")
    return best


class _Tag(NamedTuple):
    """The parts of a language code. `variety` tells Dari from Persian, and Twi from Akan."""

    language: str
    script: str
    region: str
    variety: str

    @classmethod
    def of(cls, code: str) -> "_Tag":
        first, *others = prompts.subtags(code)
        first, *others = [*_MODELS_OWN.get(first, first).split("-"), *others]
        found = resolve_code(code if first == prompts.subtags(code)[0] else first)
        region = next((it for it in others if len(it) == 2 or it.isdecimal()), "")
        variety = _VARIETIES.get(first) or _VARIETIES.get(f"{first}-{region}", "")
        if not found:
            return cls(first, "", region, variety)
        script = "Kore" if found.script == "Hang" else found.script
        return cls(found.language, script, region, variety)


_FAMILIES: dict[str, Callable[[Request], Setup]] = {
    "marian": _marian,
    "m2m100": _m2m100,
    "nllb": _language_tokens,
    "mbart50": _language_tokens,
    "m2m_100": _language_tokens,
    "nllb-moe": _language_tokens,
    **dict.fromkeys(["t5", "mt5", "umt5"], _t5),
}
