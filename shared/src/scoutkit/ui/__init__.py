"""The styles and scripts that the chat's views, the console and the exported page share."""

from pathlib import Path

FOLDER = Path(__file__).parent


def styles(*names: str) -> str:
    return "".join((FOLDER / f"{name}.css").read_text(encoding="utf-8") for name in ("base", *names))
