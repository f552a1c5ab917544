"""Sentences copied from real pages, and the same with one figure, unit, name or "not" changed."""

import re

import lxml.html

from scoutkit.text.markdown import escaped
from scoutkit.text.sentences import split_sentences

CHANGES = {
    "figure": (r"(?<![\w.])\d+(?![\w.])", lambda found: str(int(found[0]) * 3 + 7)),
    "unit": (r"(?<=\d )(?:seconds?|bytes|minutes?|megabytes|ms|MB|kB)\b|(?<=\d)(?:MB|kB|ms)", lambda _: "hours"),
    "name": (r"(?<=[a-z] )(?:Windows|Linux|Unix|Python|PostgreSQL|Debian)\b", lambda _: "Solaris"),
    "name from code": (r"\b[a-z]+_[a-z_]+\b", lambda _: "other_thing"),
    "not removed": (r" not\b| nicht\b|不(?=[会能要是])", lambda _: ""),
    "not added": (r"\b(?:is|are|can|will)\b(?! not)", lambda found: f"{found[0]} not"),
}


def sentences_of(file):
    """Taken from the HTML itself, so that they owe nothing to Scoutkit's reader."""
    page = lxml.html.fromstring(file.read_bytes(), parser=lxml.html.HTMLParser(encoding="utf-8"))
    language = "de" if ".de." in file.name else "en"
    found = (each for p in page.iter("p") for each in split_sentences(" ".join(p.text_content().split()), language))
    return [each for each in dict.fromkeys(found) if 40 < len(each) < 300 and each[-1] in ".。" and "http" not in each]


def copies_of(sentences, chance, count):
    """Pairs of a kind of change, or "" for none, and a claim in Markdown."""
    pairs = [("", each) for each in chance.sample(sentences, min(3 * count, len(sentences)))]
    for kind, (pattern, change) in CHANGES.items():
        changed = [re.sub(pattern, change, each, count=1) for each in sentences if re.search(pattern, each)]
        changed = [each for each in changed if each not in sentences]
        pairs += [(kind, each) for each in chance.sample(changed, min(count, len(changed)))]
    return [(kind, escaped(claim)) for kind, claim in pairs]
