"""Content codings, undone in small steps so that a compression bomb stops at the size limit."""

import sys
import zlib
from collections.abc import Callable, Iterator

ACCEPTED_CODINGS = "gzip, deflate, br, zstd"
GZIP_MAGIC = b"\x1f\x8b"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_STEP = 1 << 18


class DamagedStreamError(Exception):
    """The compressed data is corrupt or ends early."""


def inflate(data: bytes, coding: str) -> Iterator[bytes]:
    """The pieces of the inflated data. A coding that is unknown or was plainly not applied changes nothing."""
    inflater = _INFLATERS.get(coding)
    return inflater(data) if inflater and data else iter([data])


def _gzip(data: bytes) -> Iterator[bytes]:
    if not data.startswith(GZIP_MAGIC):
        yield data
        return
    import gzip
    import io

    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            while piece := file.read1(_STEP):
                yield piece
    except gzip.BadGzipFile as error:
        # Some servers append stray bytes to a complete stream.
        if "Not a gzipped file" not in str(error):
            raise DamagedStreamError from None
    except (EOFError, zlib.error):
        raise DamagedStreamError from None


def _deflate(data: bytes) -> Iterator[bytes]:
    has_header = data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0
    stream = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
    try:
        while not stream.eof and (piece := stream.decompress(data, _STEP)):
            yield piece
            data = stream.unconsumed_tail
    except zlib.error:
        raise DamagedStreamError from None
    if not stream.eof:
        raise DamagedStreamError


def _brotli(data: bytes) -> Iterator[bytes]:
    import brotli  # type: ignore[import-untyped]

    stream = brotli.Decompressor()
    try:
        while not stream.is_finished() and (piece := stream.process(data, output_buffer_limit=_STEP)):
            yield piece
            data = b""
    except brotli.error:
        raise DamagedStreamError from None
    if not stream.is_finished():
        raise DamagedStreamError


def _zstd(data: bytes) -> Iterator[bytes]:
    if not data.startswith(_ZSTD_MAGIC):
        yield data
        return
    import io

    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    try:
        with zstd.ZstdFile(io.BytesIO(data)) as file:
            while piece := file.read1(_STEP):
                yield piece
    except (EOFError, zstd.ZstdError):
        raise DamagedStreamError from None


_INFLATERS: dict[str, Callable[[bytes], Iterator[bytes]]] = {
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
}
