"""A joint SentencePiece vocabulary, learnt by Marian, that covers every character of its text."""

import tempfile
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from marian_runner.corpus import check_files, open_text
from marian_runner.errors import MarianError
from marian_runner.options import Options, write_config
from marian_runner.process import find_marian, run

# Marian learns a vocabulary only when training starts, so a tiny model trains for one update.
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
_SPECIAL_PIECES = 3  # </s>, <unk> and the word-start mark
_RESERVED = "▁▅\ufffd"  # SentencePiece's own marks, and one that it turns into a space
_CHUNK = 1 << 20


def learn_vocabulary(
    files: Sequence[Path],
    path: Path,
    size: int,
    *,
    seed: int = 1,
    options: Options | None = None,
    executable: str | None = None,
    letters: Iterable[str] = (),
) -> None:
    """Learn at most `size` pieces from a source and a target file, and write them to `path`.

    Each character of the files gets a piece, unless `options` set a coverage. So do `letters`, if
    there is room. Of `options`, those that start with "sentencepiece-" apply.
    """
    check_files(files)
    chosen = learning_options(options or {})
    own = str(chosen.get("sentencepiece-options", ""))
    # A hard limit aborts when the text has fewer pieces than asked for. Later flags win.
    flags = ["--hard_vocab_limit=false", "--character_coverage=1.0", *own.split()]
    coverage = [flag for flag in flags if "character_coverage=" in flag][-1]
    # Marian learns from a sample of the lines, which misses the rarest characters.
    needed = characters(files) if coverage.endswith(("=1", "=1.0")) else set()
    as_typed = "normalization_rule" in own
    required = _as_pieces(needed | set(letters), as_typed)
    if len(required) + _SPECIAL_PIECES > size:
        required = _as_pieces(needed, as_typed)
    if required:
        flags.insert(0, f"--required_chars={''.join(sorted(required))}")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".vocabulary-") as scratch:
        folder = Path(scratch).absolute()
        # SentencePiece splits its arguments at spaces, so it sees only relative paths.
        config = {
            **_ONE_UPDATE,
            **chosen,
            "sentencepiece-options": " ".join(flags),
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
            # The vocabulary is complete before the update, which fails on a build without BLAS.
            if not (folder / "vocab.spm").exists():
                raise _explained(error, size, len(required)) from None
        (folder / "vocab.spm").replace(path)


def learning_options(options: Options) -> Options:
    """The options that affect learning a vocabulary. The alphas only apply in training."""
    return {
        name: value
        for name, value in options.items()
        if name.startswith("sentencepiece-") and name != "sentencepiece-alphas"
    }


def characters(files: Iterable[Path]) -> set[str]:
    """All distinct characters of some text files."""
    found: set[str] = set()
    for path in files:
        with open_text(path) as stream:
            while chunk := stream.read(_CHUNK) + stream.readline():
                known = "".join(filter(str.isascii, found)).encode()
                found.update(chunk.translate(None, known).decode(errors="ignore"))
    return found


def unspelt(vocabulary: Path, letters: Iterable[str]) -> str:
    """Return the letters that a SentencePiece model turns into <unk>."""
    model = vocabulary.read_bytes()

    def has(piece: str) -> bool:
        # In the file a piece is field 1 of a message, and its score, field 2, follows.
        return b"\n%c%s\x15" % (len(piece.encode()), piece.encode()) in model

    if has("<0x00>"):  # the model has byte fallback
        return ""
    lacking = (letter for letter in _as_pieces(letters, True) if not has(letter))
    return "".join(sorted(c for c in lacking if not all(map(has, _as_pieces(c, False)))))


def _as_pieces(letters: Iterable[str], as_typed: bool) -> set[str]:
    """The characters that remain after SentencePiece has normalised the letters."""
    forms = letters if as_typed else (unicodedata.normalize("NFKC", c) for c in letters)
    return {c for c in "".join(forms) if c.isprintable() and c not in f" {_RESERVED}"}


def _explained(error: MarianError, size: int, required: int) -> MarianError:
    if "input_sentence_size" in str(error):
        return MarianError("A vocabulary needs more than 50 training pairs.")
    if "required_chars" in str(error):
        return MarianError(
            f"{size:,} pieces cannot cover {required:,} different characters; raise the vocabulary "
            "size, or drop the rarest with sentencepiece-options --character_coverage=0.9995."
        )
    return error
