"""Scoutkit's common library: settings, errors, allowed folders and the page reader."""

from typing import TYPE_CHECKING

from scoutkit.errors import ConfigError, InputError, RefusedError, ScoutkitError, UpstreamError
from scoutkit.lazy import lazy_exports

__version__ = "0.1.0"

if TYPE_CHECKING:
    from scoutkit.config import Settings
    from scoutkit.environment import load_settings
    from scoutkit.fetch.page import Excerpt, Page
    from scoutkit.fetch.reader import Reader
    from scoutkit.paths.allowed import AllowedRoots
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "config": ["Settings"],
            "environment": ["load_settings"],
            "fetch.page": ["Excerpt", "Page"],
            "fetch.reader": ["Reader"],
            "paths.allowed": ["AllowedRoots"],
        },
    )

__all__ = [
    "AllowedRoots",
    "ConfigError",
    "Excerpt",
    "InputError",
    "Page",
    "Reader",
    "RefusedError",
    "ScoutkitError",
    "Settings",
    "UpstreamError",
    "load_settings",
]
