"""Checks the claims of a draft against the documents that it cites: retrieve, compare, entail, decide."""

from typing import TYPE_CHECKING

from scoutkit.lazy import lazy_exports

if TYPE_CHECKING:
    from scoutkit_checks.cases import Case, examine
    from scoutkit_checks.documents import Document
    from scoutkit_checks.drafts.claims import Claim, Draft, parse_draft
    from scoutkit_checks.judge import entail, passages_for
    from scoutkit_checks.retrieve import shown
    from scoutkit_checks.second_opinion import add_doubts
    from scoutkit_checks.statements import clashes, unknown_figure
    from scoutkit_checks.verdicts import Check
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "cases": ["Case", "examine"],
            "documents": ["Document"],
            "drafts.claims": ["Claim", "Draft", "parse_draft"],
            "judge": ["entail", "passages_for"],
            "retrieve": ["shown"],
            "second_opinion": ["add_doubts"],
            "statements": ["clashes", "unknown_figure"],
            "verdicts": ["Check"],
        },
    )

__all__ = [
    "Case",
    "Check",
    "Claim",
    "Document",
    "Draft",
    "add_doubts",
    "clashes",
    "entail",
    "examine",
    "parse_draft",
    "passages_for",
    "shown",
    "unknown_figure",
]
