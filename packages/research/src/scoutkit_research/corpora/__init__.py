"""The places that research can look in. Each is one module with an `open_corpus(parts, searcher)`."""

import re

from scoutkit.errors import InputError

# A source is read by the first that holds it.
NAMES = [
    "documents",
    "papers",
    "web",
]


def corpus_names(typed: str) -> list[str]:
    """The names in a `sources` argument, which may be typed in the singular. The default is the web."""
    words = [
        f"{word}s" if f"{word}s" in NAMES else word for word in re.findall(r"[^\W_]+", typed.lower()) if word != "and"
    ]
    if unknown := [word for word in words if word not in NAMES]:
        raise InputError(f"`sources` holds {unknown[0][:40]!r}. Use {', '.join(NAMES)}, with commas between them.")
    return list(dict.fromkeys(words)) or ["web"]
