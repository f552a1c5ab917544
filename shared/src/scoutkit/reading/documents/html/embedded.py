"""Content that a page carries as data for its scripts to show: JSON-LD, and the state of a framework."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from scoutkit.reading.documents.html.linked_data import Item, kind_of, text_of
from scoutkit.reading.documents.html.markdown import fragment_markdown
from scoutkit.reading.documents.word_count import word_count

_MAX_VALUES = 200_000
_MAX_PIECES = 2000
_MAX_TRIES = 50
_MIN_PROSE_WORDS = 8

_ABOUT_THE_SITE = re.compile(r"Organization|WebSite|Person|Breadcrumb|Image|Business|Brand|Action")
_DATA_START = re.compile(r"(?:^\s*|=\s*|\.push\(|JSON\.parse\()(?=[{\[\"])")
_TEXT_KEY = re.compile(r"body|content|text|html|markdown|description|summary|abstract|cooked|answer|children|paragraph")
_TITLE_KEY = re.compile(r"title|headline|heading|question")
_CHROME_KEY = re.compile(
    r"i18n|intl|locale|translation|messages|dictionary|strings|labels|config|settings|cookie|consent|footer|nav|menu"
    r"|seo|error|notfound|modal|legal|dangerously"
)
_CODE_SIGNS = re.compile(r"[{};=]")


def linked_data_text(items: Sequence[Item], base: str) -> str:
    """Articles, posts, questions, products and recipes that the page describes in JSON-LD."""
    pieces = []
    for item in items:
        if _ABOUT_THE_SITE.search(kind_of(item)):
            continue
        body = [text_of(item.get(name)) for name in ("description", "articleBody", "text", "reviewBody")]
        name = text_of(item.get("headline") or item.get("name"))
        if name and (any(body) or "offers" in item or "Question" in kind_of(item)):
            pieces.append(f"## {fragment_markdown(name, base)}")
        pieces += [fragment_markdown(text, base) for text in body if text]
        if isinstance(ingredients := item.get("recipeIngredient"), list):
            pieces.append("\n".join(f"- {text_of(each)}" for each in ingredients))
        if price := text_of(item.get("price") or item.get("lowPrice")):
            pieces.append(f"Price: {price} {text_of(item.get('priceCurrency'))}".strip())
        if len(pieces) > _MAX_PIECES:
            break
    return _joined(pieces)


def framework_text(scripts: Iterable[str], base: str) -> str:
    """The prose among the JSON values in the page's scripts, each piece under the title stored beside it."""
    pending: list[tuple[str, str, object]] = [("", "", value) for script in scripts for value in _json_in(script)][::-1]
    pieces: list[str] = []
    for _ in range(_MAX_VALUES):
        if not pending or len(pieces) > _MAX_PIECES:
            break
        key, title, value = pending.pop()
        if isinstance(value, dict):
            named = [(name.lower(), each) for name, each in value.items() if not _CHROME_KEY.search(name.lower())]
            titles = [each for name, each in named if _TITLE_KEY.fullmatch(name) and isinstance(each, str)]
            pending += [(name, titles[0] if titles else title, each) for name, each in reversed(named)]
        elif isinstance(value, list):
            pending += [(key, title, each) for each in reversed(value)]
        elif isinstance(value, str) and len(value) > 20:
            if nested := list(_json_inside_string(value)):
                pending += [(key, title, each) for each in reversed(nested)]
            elif (not key or _TEXT_KEY.search(key)) and _is_prose(text := fragment_markdown(value, base)):
                pieces += [f"## {' '.join(title[:200].split())}" if title else "", text]
    return _joined(pieces)


def _json_in(script: str) -> Iterator[object]:
    decoder, at = json.JSONDecoder(strict=False), 0
    for _ in range(_MAX_TRIES):
        if not (start := _DATA_START.search(script, at)):
            return
        at = start.end() + 1
        with suppress(ValueError, RecursionError):
            value, at = decoder.raw_decode(script, start.end())
            # A bare string in a script is a message or a template, unless it is JSON itself.
            yield from _json_inside_string(value) if isinstance(value, str) else [value]


def _json_inside_string(text: str) -> Iterator[object]:
    """JSON encoded twice, or React's server stream with one `id:value` a line."""
    for line in text.split("\n") if re.match(r"[0-9a-f]+:[A-Z]{0,2}[\[{\"]", text) else [text]:
        if start := re.match(r"(?:[0-9a-f]+:[A-Z]{0,2})?(?=[{\[])", line):
            with suppress(ValueError, RecursionError):
                yield json.loads(line[start.end() :])


def _is_prose(text: str) -> bool:
    has_sentence = re.search(r"\w[.!?](?:\s|$)|[。！？]", text)
    return (
        bool(has_sentence) and word_count(text) >= _MIN_PROSE_WORDS and len(_CODE_SIGNS.findall(text)) < len(text) / 40
    )


def _joined(pieces: list[str]) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, pieces)))
