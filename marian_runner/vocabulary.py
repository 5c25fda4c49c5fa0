"""A joint SentencePiece vocabulary, learnt by Marian."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from marian_runner.corpus import check_files
from marian_runner.errors import MarianError
from marian_runner.options import Options, write_config
from marian_runner.process import find_marian, run

# Marian learns a vocabulary only on its way into training, so it trains the least model once.
_ONE_UPDATE: Options = {
    "type": "transformer",
    "dim-emb": 8,
    "transformer-heads": 1,
    "transformer-dim-ffn": 8,
    "tied-embeddings-all": True,
    "mini-batch": 1,
    "maxi-batch": 1,
    "max-length-crop": True,
    "shuffle": "none",
    "after": "1u",
    "workspace": 32,
    "cpu-threads": 1,
}


def learn_vocabulary(
    files: Sequence[Path],
    path: Path,
    size: int,
    *,
    seed: int = 1,
    options: Options | None = None,
    executable: str | None = None,
) -> None:
    """Learn at most `size` pieces from a source and a target file, and write them to `path`.

    Of `options`, those that start with "sentencepiece-" apply.
    """
    check_files(files)
    chosen = {k: v for k, v in (options or {}).items() if k.startswith("sentencepiece-")}
    # A hard limit aborts when the text has fewer pieces than asked for.
    flags = f"--hard_vocab_limit=false {chosen.get('sentencepiece-options', '')}".strip()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".vocabulary-") as scratch:
        folder = Path(scratch).absolute()
        # SentencePiece splits its arguments at spaces, so it sees only relative paths.
        config = {
            **_ONE_UPDATE,
            **chosen,
            "sentencepiece-options": flags,
            "train-sets": [str(file.absolute()) for file in files],
            "vocabs": ["vocab.spm", "vocab.spm"],
            "dim-vocabs": [size, size],
            "tempdir": ".",
            "seed": seed,
        }
        write_config(folder / "config.yml", config)
        try:
            run([*find_marian(executable), "train", "-c", "config.yml"], folder / "log")
        except MarianError as error:
            if "input_sentence_size" in str(error):
                raise MarianError("A vocabulary needs more than 50 training pairs.") from None
            raise
        (folder / "vocab.spm").replace(path)
