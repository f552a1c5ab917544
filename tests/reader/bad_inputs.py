"""Answers that a hostile or broken site might give, each with what the reader should say about it."""

import gzip
import itertools
import sys
import time
import zlib
from functools import cache

import brotli

from tests.reader.documents import PROSE, article, pdf
from tests.support.loopback import Reply

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

HTML = {"Content-Type": "text/html"}
_TEN_MB = bytes(10_000_000)


def _drip():
    for _ in range(600):
        yield b"<p>a"
        time.sleep(0.1)


@cache
def _bomb(coding):
    """A gigabyte of zeros."""
    if coding == "br":
        packer = brotli.Compressor(quality=2)
        return b"".join(packer.process(_TEN_MB) for _ in range(100)) + packer.finish()
    return {"gzip": gzip.compress, "zstd": zstd.compress}[coding](_TEN_MB) * 100


@cache
def _pdf_bomb():
    packer = zlib.compressobj(1)
    return pdf(b"".join(packer.compress(_TEN_MB) for _ in range(60)) + packer.flush())


BAD_INPUTS = {
    "endless-body": (lambda: Reply(itertools.repeat(b"<p>more</p>" * 6000), headers=HTML), "limit of 25 MB"),
    "slow-drip": (lambda: Reply(_drip(), headers=HTML), "timed out"),
    "gzip-bomb": (lambda: Reply(_bomb("gzip"), headers={"Content-Encoding": "gzip"}), "limit of 25 MB"),
    "brotli-bomb": (lambda: Reply(_bomb("br"), headers={"Content-Encoding": "br"}), "limit of 25 MB"),
    "zstd-bomb": (lambda: Reply(_bomb("zstd"), headers={"Content-Encoding": "zstd"}), "limit of 25 MB"),
    "redirect-loop": (lambda: Reply(status=302, headers={"Location": "/redirect-loop"}), "more than 10 times"),
    "nested-tags": (lambda: Reply(f"{'<div>' * 100_000}{PROSE}{'</div>' * 100_000}"), "too deeply nested"),
    "broken-pdf": (lambda: Reply(pdf("Text")[:150]), "damaged PDF"),
}
HEAVY_INPUTS = {
    "pdf-bomb": (lambda: Reply(_pdf_bomb()), "more memory"),
    "stray-end-tags": (lambda: Reply(f"<p>{PROSE}{'<div>' * 100_000}{'</b>' * 1_000_000}"), "Partial"),
    "24-MB-of-paragraphs": (lambda: Reply("<p>a <b>b</b>" * 1_800_000), "Partial"),
    "24-MB-of-text": (lambda: Reply(f"<p>{'🌊 tide ' * 2_400_000}"), "Partial"),
}


def serve_bad_input(request):
    known = (BAD_INPUTS | HEAVY_INPUTS).get(request.path[1:])
    return known[0]() if known else Reply(article())
