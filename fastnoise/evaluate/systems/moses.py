"""The Moses text pipeline, through sacremoses: normalise, tokenise, truecase, and back."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from fastnoise.errors import UsageError


class Moses:
    """The pipeline for one language. `truecaser` is a file that `learn_truecaser` wrote."""

    def __init__(self, lang: str, truecaser: Path | None = None) -> None:
        sacremoses = import_sacremoses()
        self._normalizer = sacremoses.MosesPunctNormalizer(lang)
        self._tokenizer = sacremoses.MosesTokenizer(lang)
        self._truecaser = sacremoses.MosesTruecaser(load_from=truecaser and str(truecaser))
        self._detruecaser = sacremoses.MosesDetruecaser()
        self._detokenizer = sacremoses.MosesDetokenizer(lang)

    def tokenize(self, line: str) -> str:
        return " ".join(self._tokenizer.tokenize(self._normalizer.normalize(line)))

    def learn_truecaser(self, tokenized: Iterable[str], path: Path) -> None:
        self._truecaser.train((line.split() for line in tokenized), save_to=str(path))

    def truecase(self, tokenized: str) -> str:
        return " ".join(self._truecaser.truecase(tokenized))

    def restore(self, line: str) -> str:
        """Undo truecasing and tokenisation."""
        return str(self._detokenizer.detokenize(self._detruecaser.detruecase(line)))


def import_sacremoses() -> Any:
    try:
        import sacremoses
    except ImportError:
        raise UsageError(
            "The Moses pipeline needs sacremoses: run pip install '.[moses]' "
            "in a clone of fastnoise."
        ) from None
    return sacremoses
