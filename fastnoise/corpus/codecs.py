"""Compression, chosen by a file's suffix. Each library loads only when it is needed."""

import io
import os
import sys
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

Bytes: TypeAlias = bytes | bytearray | memoryview


class Codec(NamedTuple):
    """`compress` makes one whole frame; frames joined end to end are a valid file."""

    open: Callable[[io.BufferedReader], io.BufferedIOBase]
    compress: Callable[[Bytes], bytes]
    errors: tuple[type[Exception], ...]


def _gzip() -> Codec:
    from isal import igzip, isal_zlib

    return Codec(
        lambda file: igzip.IGzipFile(fileobj=file),  # type: ignore[no-untyped-call]
        lambda data: isal_zlib.compress(data, 2, wbits=31),
        (isal_zlib.error,),  # type: ignore[arg-type]  # its stub has an instance
    )


def _zstd() -> Codec:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    options: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1}
    return Codec(
        zstd.ZstdFile, lambda data: zstd.compress(data, options=options), (zstd.ZstdError,)
    )


def _xz() -> Codec:
    import lzma

    return Codec(lzma.LZMAFile, lambda data: lzma.compress(data, preset=1), (lzma.LZMAError,))


def _bz2() -> Codec:
    import bz2

    return Codec(bz2.BZ2File, bz2.compress, ())


_CODECS = {".gz": _gzip, ".zst": _zstd, ".zstd": _zstd, ".xz": _xz, ".bz2": _bz2}


def find_codec(path: str | os.PathLike[str]) -> Codec | None:
    """Return the codec that the suffix names, or None for a plain file."""
    load = _CODECS.get(os.path.splitext(path)[1].lower())
    return load() if load else None
