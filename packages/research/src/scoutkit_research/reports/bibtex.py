"""A report's sources as BibTeX."""

import re
import unicodedata

from scoutkit_research.evidence.sources import Source
from scoutkit_research.phrases import Phrases
from scoutkit_research.reports.contents import Contents, used_sources

_ESCAPES = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
}


def render_bibtex(report: Contents) -> str:
    return "\n\n".join(map(_entry, used_sources(report)))


def _entry(source: Source) -> str:
    work, year = source.work, source.date[:4]
    authors = work.authors if work else ()
    fields = {
        # The second pair of braces keeps a style from changing the title's capitals.
        "title": f"{{{_escaped(source.title or source.url)}}}",
        "author": " and ".join(f"{{{_escaped(name)}}}" if " and " in name else _escaped(name) for name in authors),
        "journal": _escaped(work.venue) if work else "",
        "year": year if year.isdecimal() else "",
        "doi": _as_address(work.doi) if work else "",
        "url": _as_address(source.url),
        "note": Phrases()(source.caution).capitalize() if source.caution else "",
    }
    name = unicodedata.normalize("NFKD", authors[0].partition(",")[0].split()[-1] if authors else source.title)
    key = f"{''.join(re.findall('[a-z]+', name.lower())[:2]) or 'source'}{fields['year']}-{source.number}"
    lines = ",\n".join(f"  {field} = {{{value}}}" for field, value in fields.items() if value)
    return f"@{'article' if fields['journal'] else 'misc'}{{{key},\n{lines}\n}}"


def _escaped(text: str) -> str:
    return re.sub(r"[\\~^{}&%$#_]", lambda sign: _ESCAPES.get(sign[0], f"\\{sign[0]}"), text)


def _as_address(text: str) -> str:
    return text.replace("{", "%7B").replace("}", "%7D").replace("\\", "%5C")
