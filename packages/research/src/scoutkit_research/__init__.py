"""Research and deep search whose citations are checked against the pages that were read."""

from typing import TYPE_CHECKING

from scoutkit.lazy import lazy_exports

if TYPE_CHECKING:
    from scoutkit_research.checks.verdicts import Check
    from scoutkit_research.report import Report
    from scoutkit_research.researcher import Researcher
else:
    __getattr__ = lazy_exports(
        __name__, {"checks.verdicts": ["Check"], "report": ["Report"], "researcher": ["Researcher"]}
    )

__all__ = ["Check", "Report", "Researcher"]
