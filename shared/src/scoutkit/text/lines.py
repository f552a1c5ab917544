"""Text cut down to one line."""

import re


def one_line(text: str, limit: int) -> str:
    """Outside text made fit for a title, a label or an error message."""
    line = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text[: limit * 4]).split())
    return line if len(line) <= limit else line[: limit - 3].rstrip() + "..."
