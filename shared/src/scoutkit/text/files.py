"""Small text files as people's editors save them: settings, skills, topics, arguments."""

import os
import re
from pathlib import Path

from scoutkit.errors import InputError
from scoutkit.text.decode import decode_file

MAX_TEXT_FILE_BYTES = 4_000_000


def read_text_file(path: Path) -> str:
    """The file's text with `\\n` line ends, whatever its encoding."""
    path = Path(os.path.expanduser(path))  # noqa: PTH111 - pathlib's version raises on "~$name"
    try:
        if not path.is_file():
            raise InputError(f"{path} is not a file. Check the path.")
        with path.open("rb") as file:
            raw = file.read(MAX_TEXT_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.") from None
    if len(raw) > MAX_TEXT_FILE_BYTES:
        raise InputError(f"{path} is over {MAX_TEXT_FILE_BYTES // 1_000_000} MB. Give a smaller text file.")
    text = decode_file(raw)
    if "\0" in text:
        raise InputError(f"{path} is not a text file. Save it as plain text.")
    return re.sub(r"\r+\n?", "\n", text).replace("\ufeff", "").rstrip("\x1a")
