"""Research and deep search whose citations are checked against the pages that were read."""

from typing import TYPE_CHECKING

from scoutkit.lazy import lazy_exports

if TYPE_CHECKING:
    from scoutkit_checks.verdicts import Check
    from scoutkit_research.corpora.corpus import Work
    from scoutkit_research.evidence.sources import Note, Source
    from scoutkit_research.reports.report import Report
    from scoutkit_research.request import Depth, Format
    from scoutkit_research.researcher import Researcher
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "corpora.corpus": ["Work"],
            "evidence.sources": ["Note", "Source"],
            "reports.report": ["Check", "Report"],
            "request": ["Depth", "Format"],
            "researcher": ["Researcher"],
        },
    )

__all__ = ["Check", "Depth", "Format", "Note", "Report", "Researcher", "Source", "Work"]
