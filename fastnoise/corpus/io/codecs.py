"""Compression, chosen by a file's suffix. Each library loads only when it is needed.

A file may hold many concatenated streams. All are read, and trailing garbage is an error.
"""

import io
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, Protocol, TypeAlias

Bytes: TypeAlias = bytes | bytearray | memoryview

WINDOW_BITS = 31
"""A stream may ask for 2 GiB of memory, as one from `zstd --long=31` does."""

_PACKED_STEP = 1 << 17
_PLAIN_STEP = 1 << 19


class Codec(NamedTuple):
    """`pack` makes one whole stream at a level, and `unpack` yields the text of a whole file."""

    name: str
    unpack: Callable[[io.BufferedReader], Iterator[bytes]]
    pack: Callable[[Bytes, int], bytes]
    levels: range
    fast_level: int
    errors: tuple[type[Exception], ...]

    def compress(self, data: Bytes, level: int | None = None) -> bytes:
        return self.pack(data, self.fast_level if level is None else level)


class _Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, max_length: int) -> bytes: ...


def _streams(
    begin: Callable[[], _Decompressor], padding: int, file: io.BufferedReader
) -> Iterator[bytes]:
    """Yield the text of every stream. Zero bytes may follow one, in multiples of `padding`.

    The standard file classes take a damaged later stream for trailing garbage, and stop quietly.
    """
    read = partial(file.read1, _PACKED_STEP)
    packed = read()
    while packed:
        stream = begin()
        while not stream.eof:
            if stream.needs_input and not (packed := packed or read()):
                raise EOFError("unexpected end of file")
            if text := stream.decompress(packed, _PLAIN_STEP):
                yield text
            packed = b""
        packed, zeros = stream.unused_data or read(), 0
        while padding and packed.startswith(b"\0"):
            rest = packed.lstrip(b"\0")
            zeros += len(packed) - len(rest)
            packed = rest or read()
        if zeros and zeros % padding:
            raise EOFError("stray bytes follow a stream")


def _gzip() -> Codec:
    from isal import igzip, isal_zlib

    def unpack(file: io.BufferedReader) -> Iterator[bytes]:
        stream = igzip.IGzipFile(fileobj=file)  # type: ignore[no-untyped-call]
        return iter(partial(stream.read1, _PLAIN_STEP), b"")

    def pack(data: Bytes, level: int) -> bytes:
        if level <= isal_zlib.ISAL_BEST_COMPRESSION:
            return isal_zlib.compress(data, level, wbits=31)
        import zlib

        return zlib.compress(data, level, wbits=31)

    errors = (isal_zlib.error,)
    return Codec("gzip", unpack, pack, range(1, 10), 1, errors)  # type: ignore[arg-type]


def _zstd() -> Codec:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    def pack(data: Bytes, level: int) -> bytes:
        keys = zstd.CompressionParameter
        return zstd.compress(data, options={keys.compression_level: level, keys.checksum_flag: 1})

    window: dict[int, int] = {zstd.DecompressionParameter.window_log_max: WINDOW_BITS}
    unpack = partial(_streams, lambda: zstd.ZstdDecompressor(options=window), 0)
    return Codec("zstd", unpack, pack, range(-7, 20), 1, (zstd.ZstdError,))


def _xz() -> Codec:
    import lzma

    def pack(data: Bytes, level: int) -> bytes:
        return lzma.compress(data, preset=level)

    def unpack(file: io.BufferedReader) -> Iterator[bytes]:
        # The older .lzma format has no magic number, so a damaged stream could pass for it.
        kind = lzma.FORMAT_XZ if file.peek(1).startswith(b"\xfd") else lzma.FORMAT_AUTO
        return _streams(lambda: lzma.LZMADecompressor(kind, 1 << WINDOW_BITS), 4, file)

    return Codec("xz", unpack, pack, range(10), 1, (lzma.LZMAError,))


def _bz2() -> Codec:
    import bz2

    unpack = partial(_streams, bz2.BZ2Decompressor, 1)
    return Codec("bzip2", unpack, bz2.compress, range(1, 10), 9, ())


_CODECS = {".gz": _gzip, ".zst": _zstd, ".zstd": _zstd, ".xz": _xz, ".bz2": _bz2}


def codec_suffix(path: str | os.PathLike[str]) -> str:
    """Return the suffix that names a file's compression, in lower case, or "" for a plain file."""
    suffix = os.path.splitext(path)[1].lower()
    return suffix if suffix in _CODECS else ""


def find_codec(path: str | os.PathLike[str]) -> Codec | None:
    """Return the codec that the suffix names, or None for a plain file."""
    suffix = codec_suffix(path)
    return _CODECS[suffix]() if suffix else None
