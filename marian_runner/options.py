"""Marian's options, passed as one YAML file: on its command line a repeated flag is fatal."""

import warnings
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

import yaml

from marian_runner.errors import MarianError, MarianWarning

Options = Mapping[str, Any]

_SHARED = {"config", "vocabs", "devices", "cpu-threads", "quiet", "log-level", "relative-paths"}
RESERVED_IN_TRAINING = _SHARED | {"model", "train-sets", "valid-sets", "dim-vocabs", "sigterm"}
RESERVED_IN_DECODING = _SHARED | {"models", "input", "output", "max-length-crop", "n-best"}
NOT_TRANSLATION = {"alignment", "word-scores", "no-spm-decode", "no-spm-encode", "force-decode"}
"""With these, the decoder does not turn a line of text into just its translation."""

# Options that name files to read. Of a shortlist's values, only the first is one.
_FILES = {
    "pretrained-model",
    "embedding-vectors",
    "guided-alignment",
    "data-weighting",
    "valid-script-path",
    "ulr-query-vectors",
    "ulr-keys-vectors",
    "shortlist",
}


def map_files(options: Options, change: Callable[[str, str], str]) -> dict[str, Any]:
    """Replace each file that the options name by `change(option, file)`."""

    def changed(option: str, name: object) -> object:
        # Alignments and weights can also be "none", or the number of a TSV column.
        is_file = isinstance(name, str) and name not in ("", "none") and not name.isdigit()
        return change(option, str(name)) if is_file else name

    result = dict(options)
    for option in sorted(_FILES & result.keys()):
        if isinstance(value := result[option], list | tuple):
            files = 1 if option == "shortlist" else len(value)
            result[option] = [*(changed(option, name) for name in value[:files]), *value[files:]]
        else:
            result[option] = changed(option, value)
    return result


def named_files(options: Options) -> list[Path]:
    found: list[Path] = []

    def note(_: str, name: str) -> str:
        found.append(Path(name))
        return name

    map_files(options, note)
    return found


def options_by_line(options: Options) -> dict[str, str]:
    """The options that give per-sentence data, each with its file or TSV column number."""
    values = {name: str(options.get(name, "")) for name in ("guided-alignment", "data-weighting")}
    return {name: value for name, value in values.items() if value not in ("", "none")}


def with_absolute_files(options: Options, *folders: Path) -> dict[str, Any]:
    """Make file options absolute, using the first folder with the file. Marian runs elsewhere."""

    def find(option: str, name: str) -> str:
        paths = [(folder / Path(name).expanduser()).absolute() for folder in folders]
        if not (found := next(filter(Path.is_file, paths), None)):
            raise MarianError(f"Marian's option '{option}' names {paths[0]}, which is not a file.")
        return str(found)

    return map_files(options, find)


def refuse_other_than_translation(options: Options) -> None:
    for name in sorted(NOT_TRANSLATION):
        if options.get(name):
            raise MarianError(f"With '{name}', Marian does not write plain translations; drop it.")


def refuse_reserved(options: Options, reserved: Collection[str]) -> None:
    for name in options:
        if name in reserved:
            raise MarianError(f"Marian's option '{name}' is set for you, so leave it out.")


def warn_of_pre_norm(options: Options) -> None:
    task = str(options.get("task", ""))
    if "n" in options.get("transformer-preprocess", "n" if "prenorm" in task else ""):
        warnings.warn(
            "Marian 1.12 trains a pre-norm Transformer well but decodes it wrongly, so decoding "
            "this model will be refused; leave 'n' out of transformer-preprocess.",
            MarianWarning,
            stacklevel=3,
        )


def to_yaml(options: Options) -> str:
    return yaml.safe_dump(dict(options), allow_unicode=True, default_flow_style=False)


def write_config(path: Path, options: Options) -> None:
    path.write_text(to_yaml(options), encoding="utf-8")
