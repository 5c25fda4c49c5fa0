"""The formats. Each is a module with a subclass of Corpus, and a row here."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from fastnoise.corpus.io.file_types import CSV, JSON, JSON_LINES, PARQUET, FileType
from fastnoise.errors import UsageError

if TYPE_CHECKING:
    from fastnoise.corpus.base import Corpus


class Format(NamedTuple):
    corpus: str
    """The Corpus subclass as "module.Class", imported on first use."""
    types: tuple[FileType, ...] = ()

    def load(self) -> "type[Corpus]":
        module, name = self.corpus.split(".")
        try:
            found: type[Corpus] = getattr(import_module(f"{__name__}.{module}"), name)
        except ModuleNotFoundError as error:
            raise UsageError(
                f"{name} needs {error.name}; install it with: pip install {error.name}"
            ) from error
        return found


FORMATS = {
    "text": Format("text.Text"),
    "parquet": Format("parquet.Parquet", (PARQUET,)),
    "jsonl": Format("json_lines.JsonLines", (JSON_LINES, JSON)),  # pandas and Spark write .json
    "csv": Format("csv.Csv", (CSV,)),
}
TSV_WITH_LANGUAGES = Format("tsv.Tsv")
