"""Reads web pages and local documents. The rest of Scoutkit imports these names, and nothing from inside."""

from typing import TYPE_CHECKING

from scoutkit.lazy import lazy_exports

if TYPE_CHECKING:
    from scoutkit.reading.page import Excerpt, Page
    from scoutkit.reading.reader import Reader
    from scoutkit.reading.views import NeedsMoreTimeError
else:
    __getattr__ = lazy_exports(
        __name__, {"page": ["Excerpt", "Page"], "reader": ["Reader"], "views": ["NeedsMoreTimeError"]}
    )

__all__ = ["Excerpt", "NeedsMoreTimeError", "Page", "Reader"]
