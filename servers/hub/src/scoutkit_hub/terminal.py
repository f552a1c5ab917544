"""Printing text that came from pages and models, which must not steer the terminal."""

import re
import sys


def show(text: str) -> None:
    print(_harmless(text), flush=True)


def remark(text: str) -> None:
    print(_harmless(text), file=sys.stderr, flush=True)


def _harmless(text: str) -> str:
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)
