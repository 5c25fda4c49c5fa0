"""Opening a corpus from the user's paths and options: format detection, folders and file lists."""

import os
from collections.abc import Iterable, Sequence

from fastnoise.corpus.base import Corpus
from fastnoise.corpus.formats import FORMATS, TSV_WITH_LANGUAGES
from fastnoise.corpus.formats.text import Lines, read_head
from fastnoise.corpus.io.file_types import PARQUET, FileType, type_by_name
from fastnoise.corpus.io.lines import read_lines
from fastnoise.corpus.io.source import Path, Source, several
from fastnoise.corpus.options import Options
from fastnoise.errors import DataError, UsageError, listing, warn

_NO_FIELDS = (
    "Fields are for JSON Lines, CSV and Parquet, and {} is read as text. If it is one of them, "
    "give --format; a TSV with a header is --format csv."
)


def open_corpus(inputs: Path | Iterable[Path], options: Options) -> Corpus:
    """Return files and folders as one corpus. Two text files are a source and its target."""
    options.check()
    paths = several(inputs)
    if not paths:
        raise UsageError("Give at least one input.")
    columns = [_listed(path) if options.file_list else [path] for path in paths]
    files = [file for column in columns for each in column for file in _files_of(each, options)]
    name = _format_of(files, options)
    rows: Sequence[Sequence[Path]] = [[file] for file in files]
    if name == "text" and options.field is not None:
        raise UsageError(_NO_FIELDS.format(Source(files[0]).name))
    if name == "text" and paths[1:] and not options.concat:
        if not paths[2:]:
            rows = _rows(paths, columns)
        elif (first := Source(files[0], verbatim=options.verbatim)).size is None or (
            read_head(first).fields < 2
        ):
            raise UsageError(
                "Too many plain text inputs: expected a source and a target. To concatenate "
                "them, give --concat."
            )
    groups = [[Source(file, verbatim=options.verbatim) for file in row] for row in rows]
    kind = TSV_WITH_LANGUAGES if name == "text" and options.lang_field else FORMATS[name]
    return kind.load()(groups, options, paths)


def open_texts(texts: Sequence[tuple[Path, str | None]], options: Options) -> list[Corpus]:
    """Open parallel texts, each with its own field or else `options.field`.

    Plain text is read as whole lines, and may be mixed with record formats. A field that applies
    to none of the inputs is an error.
    """
    corpora: list[Corpus] = []
    used = set()
    for path, own in texts:
        field = options.field if own is None else own
        if _format_of(_files_of(path, options), options._replace(field=field)) == "text":
            corpora.append(Lines([[Source(path, verbatim=options.verbatim)]], options))
        else:
            corpora.append(open_corpus(path, options._replace(field=field)))
            used.add(own)
    for path, own in texts:
        if own not in used and (own, options.field) != (None, None):
            raise UsageError(_NO_FIELDS.format(Source(path).name))
    return corpora


def open_unrelated(texts: Sequence[tuple[Path, Options]]) -> list[Corpus]:
    """Open corpora that are not parallel. The first one's field is the default for the rest."""
    field = texts[0][1].field
    takes_it = [
        (at == 0 or own.field is None)
        and _format_of(_files_of(path, own), own._replace(field=field)) != "text"
        for at, (path, own) in enumerate(texts)
    ]
    if field is not None and not any(takes_it):
        raise UsageError(_NO_FIELDS.format(Source(texts[0][0]).name))
    fields = [None, *(own.field for _, own in texts[1:])]
    return [
        open_corpus(path, own._replace(field=field if takes else other))
        for (path, own), takes, other in zip(texts, takes_it, fields, strict=True)
    ]


def parallel_files(lists: Sequence[Path]) -> list[tuple[Path, ...]]:
    """Read the file lists and zip them: the first file of each, then the second, and so on."""
    return _rows(lists, list(map(_listed, lists)))


def _rows(lists: Sequence[Path], columns: Sequence[Sequence[Path]]) -> list[tuple[Path, ...]]:
    for path, column in zip(lists, columns, strict=True):
        if len(column) != len(columns[0]):
            raise DataError(
                f"this lists {len(column)} files but {lists[0]} lists {len(columns[0])}; "
                "the lists must be parallel.",
                os.fspath(path),
            )
    return list(zip(*columns, strict=True))


def _listed(path: Path) -> list[Path]:
    if found := [line.strip() for line in read_lines(path, verbatim=True) if line.strip()]:
        return list(found)
    raise DataError("this list names no files; give one path per line.", os.fspath(path))


def _type_of(path: Path) -> FileType | None:
    """Go by the suffix, or else the magic bytes: Hive and others write Parquet under any name."""
    named = type_by_name(path)
    if named or not os.path.isfile(path) or not os.access(path, os.R_OK):
        return named
    with open(path, "rb") as file:
        return PARQUET if file.read(5) == b"PAR1\x15" else None


def _format_of(files: Sequence[Path], options: Options) -> str:
    """Return the format that the user gave, or else the one that all the files have."""
    if options.format is not None:
        if options.format.lower() not in FORMATS:
            choices = ", ".join(FORMATS)
            raise UsageError(f"The format must be one of {choices}, not {options.format!r}.")
        return options.format.lower()
    found: dict[str, Path] = {}
    for file in files:
        kind = _type_of(file)
        name = next((name for name, it in FORMATS.items() if kind in it.types), "text")
        # Text may have any suffix. Without a field, its first lines tell whether it is text.
        is_named = options.field is not None or kind is PARQUET
        found.setdefault(name if is_named else "text", file)
    if len(found) > 1:
        first, other, *_ = found.values()
        raise UsageError(f"All input files must have the same format; {first} and {other} differ.")
    return next(iter(found))


def _files_of(path: Path, options: Options) -> list[Path]:
    """Expand a folder to its files of one format, sorted by path."""
    if path == "-" or not os.path.isdir(path):
        return [path]
    kinds: dict[str, FileType | None] = {}
    seen = set()
    for folder, folders, names in os.walk(path, followlinks=True, onerror=_fail):
        if (real := os.path.realpath(folder)) in seen:
            raise DataError("a symlink leads to this folder again; remove the link.", folder)
        seen.add(real)
        folders[:] = [name for name in folders if name[0] not in "._"]
        files = (os.path.join(folder, name) for name in names if name[0] not in "._")
        kinds |= {file: _type_of(file) for file in files}
    wanted = [it for name, it in FORMATS.items() if (options.format or name).lower() == name]
    for kind in (kind for each in wanted for kind in each.types):
        if taken := sorted(file for file in kinds if kinds[file] is kind):
            if others := sorted(os.path.relpath(it, path) for it in kinds.keys() - taken):
                warn(f"{path}: reading only the {kind.name} files; skipping {listing(others)}.")
            return list(taken)
    raise DataError("the folder holds no JSON Lines, CSV or Parquet to read.", os.fspath(path))


def _fail(error: OSError) -> None:
    raise error
