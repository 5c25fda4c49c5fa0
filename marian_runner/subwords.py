"""SentencePiece applied outside Marian, for models whose vocabularies are lists of pieces."""

import re
from collections.abc import Sequence
from pathlib import Path

from marian_runner.errors import MarianError

SUBWORD_MODELS = ("source.spm", "target.spm")
WORD_START = "▁"
LANGUAGE_TAG = re.compile(r">>[\w-]+<<")
"""A line's first word, which tells a multilingual model the target language."""


class Subwords:
    """One side's model. `tags` are the target-language tags that the vocabulary has."""

    def __init__(self, model: Path, tags: Sequence[str] = ()) -> None:
        try:
            import sentencepiece
        except ImportError:
            raise MarianError(
                f"{model} needs the sentencepiece package: run pip install sentencepiece."
            ) from None
        try:
            self._model = sentencepiece.SentencePieceProcessor(model_proto=model.read_bytes())
        except RuntimeError:
            raise MarianError(f"{model} is not a SentencePiece model; fetch it again.") from None
        self._path, self._tags = model, tags

    def split(self, line: str) -> str:
        first, _, rest = line.partition(" ")
        if first in self._tags:
            return " ".join([first, *self._model.encode(rest, out_type=str)])
        if len(self._tags) > 1:
            raise MarianError(
                f"The model in {self._path.parent} has several target languages, so each line "
                f"must start with a tag such as {self._tags[0]}; add the tag in a command that "
                "runs Marian."
            )
        return " ".join([*self._tags, *self._model.encode(line, out_type=str)])

    def join(self, line: str) -> str:
        # A joint vocabulary also has pieces of the other side, which keep their mark here.
        text: str = self._model.decode_pieces(line.split(" "))
        return text.replace(WORD_START, " ").strip()


def load_subwords(models: Sequence[Path], source_vocabulary: Path) -> tuple[Subwords, Subwords]:
    tags = LANGUAGE_TAG.findall(source_vocabulary.read_text("utf-8", "replace"))
    return Subwords(models[0], tags), Subwords(models[1])
