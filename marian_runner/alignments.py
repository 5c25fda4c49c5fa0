"""Checks for guided alignment. Marian reads every link as subword indices, even word links."""

import itertools
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from marian_runner.corpus import open_text
from marian_runner.errors import MarianError
from marian_runner.options import Options

_SAMPLE = 1000
_LINK = re.compile(rb"(\d+)-(\d+)")


def check_links_in_files(data: Sequence[Path], options: Options) -> None:
    if (links := str(options.get("guided-alignment", "none"))) == "none":
        return
    heads = []
    for path in data if links.isdigit() else [*data, Path(links)]:
        with open_text(path) as stream:
            heads.append([line.rstrip(b"\n") for line in itertools.islice(stream, _SAMPLE)])
    check_links(map(b"\t".join, zip(*heads, strict=False)), options)


def check_links(rows: Iterable[bytes], options: Options) -> None:
    """Refuse word-level links. Subword links are recognised by an index past a line's last word."""
    links = str(options.get("guided-alignment", "none"))
    if links == "none" or options.get("no-spm-encode"):
        return
    if any(options.get("sentencepiece-alphas", ())):
        raise MarianError("Subword sampling cannot be combined with guided-alignment; remove one.")
    weights = str(options.get("data-weighting", ""))
    for row in rows:
        cells = row.split(b"\t")
        column = int(links) if links.isdigit() else len(cells) - 1
        texts = [cell for n, cell in enumerate(cells) if n != column and str(n) != weights]
        sizes = [len(text.split()) for text in texts]
        for link in _LINK.findall(b"".join(cells[column : column + 1])):
            if any(int(place) >= size for place, size in zip(link, sizes, strict=False)):
                return
    raise MarianError(
        "The links of guided-alignment are between words, but Marian expects links between "
        "subwords; split the text with the vocabulary, then align it."
    )
