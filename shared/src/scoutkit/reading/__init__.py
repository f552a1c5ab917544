"""Reads web pages and local documents. The rest of Scoutkit imports these names, and nothing from inside."""

from typing import TYPE_CHECKING

from scoutkit.lazy import lazy_exports

if TYPE_CHECKING:
    from scoutkit.reading.documents.extractor import Budget, NeedsMoreTimeError
    from scoutkit.reading.locators import LocalPath, Locator, WebUrl
    from scoutkit.reading.page import Block, Excerpt, Page
    from scoutkit.reading.reader import Reader
    from scoutkit.reading.views import View, view
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "documents.extractor": ["Budget", "NeedsMoreTimeError"],
            "locators": ["LocalPath", "Locator", "WebUrl"],
            "page": ["Block", "Excerpt", "Page"],
            "reader": ["Reader"],
            "views": ["View", "view"],
        },
    )

__all__ = [
    "Block",
    "Budget",
    "Excerpt",
    "LocalPath",
    "Locator",
    "NeedsMoreTimeError",
    "Page",
    "Reader",
    "View",
    "WebUrl",
    "view",
]
