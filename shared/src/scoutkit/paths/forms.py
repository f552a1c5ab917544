"""Paths as people paste them and as models retype them."""

import os
import re
import unicodedata
from urllib.parse import unquote

_WRAPPERS = ('""', "''", "``", "“”", "‘’", "«»", "<>")
# Windows' "Copy as path" and chat programs add direction marks that nobody can see.
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff"))
_LOOKALIKES = str.maketrans("‘’ʼ“”‐‑–—", "'''\"\"----")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_WSL_SHARE = re.compile(r"//wsl(?:\.localhost|\$)/[^/]+(/.*)?", re.IGNORECASE | re.DOTALL)
_DRIVE = re.compile(r"/?([A-Za-z]):(/.*)?", re.DOTALL)
_MOUNTED_DRIVE = re.compile(r"(?:/mnt|/cygdrive)?/([A-Za-z])(/.*)?", re.DOTALL)


def path_forms(pasted: str, *, windows: bool = os.name == "nt") -> list[str]:
    """Every path that the text may mean, from the literal one to the most interpreted."""
    bare = _unwrap(pasted)
    if bare[:5].lower() == "file:":
        readings = [_from_file_url(bare)]
    else:
        readings = [bare, _percent_decode(bare), bare.replace("'\\''", "'").replace("''", "'")]
        if not windows:
            readings.append(re.sub(r"\\([^\w.]|_)", r"\1", bare))
    native = _to_windows if windows else _to_posix
    converted = [native(reading) for reading in readings]
    forms = [pasted, *readings, *converted, *map(_expand_home, readings + converted)]
    return [form for form in dict.fromkeys(forms) if form.strip()] if bare else []


def printable(name: str) -> str:
    """One line of valid Unicode. Control characters and bytes that are not UTF-8 are shown as `\\xNN`."""
    return _UNPRINTABLE.sub(_escape, name)


def plain_form(name: str) -> str:
    """The same for names that look the same: NFD and NFC, any kind of space, curly and straight quotes."""
    return unicodedata.normalize("NFKC", printable(name)).translate(_INVISIBLE).translate(_LOOKALIKES)


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    if 0xDC80 <= code <= 0xDCFF:
        code -= 0xDC00
    return f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}"


def _unwrap(text: str) -> str:
    text = text.translate(_INVISIBLE).strip()
    text = re.sub(r"^(?:& +(?=['\"])|@(?=[/~'\"]))", "", text)  # a PowerShell drop, a chat mention
    if link := re.fullmatch(r"!?\[[^\]]*\]\((.+)\)", text):
        text = link[1]
    while len(text) > 1 and text[0] + text[-1] in _WRAPPERS:
        text = text[1:-1].strip()
    return text


def _percent_decode(text: str) -> str:
    return unquote(text, errors="surrogateescape")


def _from_file_url(url: str) -> str:
    path = _percent_decode(url[5:])
    return re.sub(r"^//(?:localhost(?=/)|(?=/)|(?=[A-Za-z]:))", "", path, flags=re.IGNORECASE)


def _to_posix(path: str) -> str:
    path = re.sub(r"(?<=[^/])/+", "/", path.removeprefix("\\\\?\\").replace("\\", "/"))
    if share := _WSL_SHARE.fullmatch(re.sub(r"^/+", "//", path)):
        return share[1] or "/"
    if drive := _DRIVE.fullmatch(path):
        return f"/mnt/{drive[1].lower()}{drive[2] or ''}"
    return path


def _to_windows(path: str) -> str:
    path = path.removeprefix("\\\\?\\").replace("\\", "/")
    if drive := _DRIVE.fullmatch(path) or _MOUNTED_DRIVE.fullmatch(path):
        path = f"{drive[1].upper()}:{drive[2] or '/'}"
    return path.replace("/", "\\")


def _expand_home(path: str) -> str:
    path = re.sub(r"^(?:\$HOME|\$\{HOME\}|%USERPROFILE%|\$env:USERPROFILE)(?=$|[/\\])", "~", path, flags=re.IGNORECASE)
    # Only one's own home: "~name" would tell which accounts exist, and "~$draft.png" is a file name.
    return os.path.expanduser(path) if re.match(r"~($|[/\\])", path) else path  # noqa: PTH111 - never raises
