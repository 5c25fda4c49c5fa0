"""Reading model folders trained elsewhere: plain Marian, OPUS-MT and Firefox layouts."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from marian_runner import checkpoints
from marian_runner.errors import MarianError, MarianWarning
from marian_runner.options import NOT_TRANSLATION, RESERVED_IN_DECODING, Options, map_files
from marian_runner.subwords import SUBWORD_MODELS, WORD_START

# Keys of bergamot-translator, which wraps Marian in Firefox, and keys about another run's files.
_NOT_FOR_THIS_RUN = re.compile(r"ssplit-.*|bergamot-.*|max-length-break|check-bytearray|log|tsv.*")
_OTHER_SUBWORDS = re.compile(f"{WORD_START}|@@[\"']?(:|$)", re.MULTILINE)


class Parts(NamedTuple):
    checkpoints: tuple[Path, ...]
    vocabularies: tuple[Path, ...]
    options: Options
    subwords: tuple[Path, Path] | None


def read_folder(folder: Path, chosen: Path | None) -> Parts:
    """Follow a folder's decoder config. `chosen` is a checkpoint or a config in it."""
    if chosen and chosen.suffix in (".yml", ".yaml"):
        path, chosen = chosen, None
    else:
        path = _find_config(folder, chosen)
    try:
        config: dict[str, Any] = yaml.safe_load(path.read_bytes())
        models, vocabularies = ([Path(name) for name in config[k]] for k in ("models", "vocabs"))
        find = _Finder(folder, models[0], bool(config.get("relative-paths")))
        vocabulary = find(vocabularies[0], vocabularies)
    except (yaml.YAMLError, LookupError, TypeError):
        raise MarianError(f"{path} must be YAML that lists models and vocabs.") from None
    if (
        config.get("gemm-precision") == "float32"
    ):  # only a fork of Marian knows this key, and float32 changes nothing
        del config["gemm-precision"]
    options = {
        key: value
        for key, value in config.items()
        if key not in RESERVED_IN_DECODING | NOT_TRANSLATION
        and not _NOT_FOR_THIS_RUN.fullmatch(str(key))
    }
    return Parts(
        (chosen,) if chosen else tuple(find(name, models) for name in models),
        tuple(find(name, vocabularies) for name in vocabularies),
        map_files(options, lambda _, name: str(find(Path(name)))),
        _subword_models(folder, vocabulary),
    )


def _find_config(folder: Path, chosen: Path | None) -> Path:
    for name in (f"{(chosen or checkpoints.best(folder)).name}.decoder.yml", "decoder.yml"):
        if (folder / name).exists():
            return folder / name
    found = sorted(folder.glob("*.decoder.yml")) or sorted(folder.glob("config*.yml"))
    if len(found) == 1 or (found and chosen):
        return found[0]
    if not found and (quantised := next(folder.glob("*intgemm*.bin*"), None)):
        raise MarianError(
            f"{quantised} is a quantised Firefox model, which only browsermt's fork of Marian "
            "runs, with a config that is not here; run it through a command, such as bergamot."
        )
    if not found and (folder / "config.json").exists():
        raise MarianError(
            f"{folder} holds a model for the transformers library, which Marian cannot read; "
            "load it with that library, or fetch the original with its .npz file."
        )
    raise MarianError(
        f"{folder} must hold model.json or one *.decoder.yml; "
        "name Marian's training folder, or one .npz or .yml file in it."
    )


class _Finder(NamedTuple):
    """Resolves a config's paths, which Marian saves relative to where training was started."""

    folder: Path
    model: Path
    from_config: bool

    def __call__(self, name: Path, others: Sequence[Path] = ()) -> Path:
        here = self.folder / name
        # The model's own path, as in model/model.npz, shows how far above this folder that was.
        depth = 1 if self.model.is_absolute() else len(self.model.parts) - 1
        places = [here, self.folder.joinpath(*[".."] * depth, name).resolve(), name.absolute()]
        # A folder that was moved has its files beside the config, if their names tell them apart.
        if all(other == name or other.name != name.name for other in others):
            exact = self.from_config and not name.is_absolute()
            places.insert(1 if exact else 0, self.folder / name.name)
        return next((place for place in places if place.exists()), here)


def _subword_models(folder: Path, vocabulary: Path) -> tuple[Path, Path] | None:
    """The SentencePiece models to apply outside Marian, which handles only .spm vocabularies."""
    if vocabulary.suffix == ".spm" or not vocabulary.is_file():
        return None
    source, target = (folder / name for name in SUBWORD_MODELS)
    if source.exists() or target.exists():
        return source, target
    if _OTHER_SUBWORDS.search(vocabulary.read_text("utf-8", "replace")):
        raise MarianError(
            f"{vocabulary} holds subwords, and there is no source.spm and target.spm to make "
            "them; run the model through a command that splits and joins the text."
        )
    warnings.warn(
        f"{vocabulary} is no SentencePiece vocabulary, so the model gets the text "
        "unsegmented; if it expects tokens or subwords, run it through a command that makes them.",
        MarianWarning,
        stacklevel=4,
    )
    return None
