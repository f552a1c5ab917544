"""Scoutkit's common library: settings, errors, allowed folders and the page reader."""

from typing import TYPE_CHECKING

from scoutkit.errors import ConfigError, InputError, RefusedError, ScoutkitError, UpstreamError
from scoutkit.lazy import lazy_exports

__version__ = "0.2.0"

if TYPE_CHECKING:
    from scoutkit.cache import Cache
    from scoutkit.config import Settings
    from scoutkit.environment import load_settings
    from scoutkit.fetch.guard import Resolver
    from scoutkit.models.ocr import Ocr
    from scoutkit.paths.allowed import AllowedRoots
    from scoutkit.reading import Excerpt, Page, Reader
    from scoutkit.run import Run
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "cache": ["Cache"],
            "config": ["Settings"],
            "environment": ["load_settings"],
            "fetch.guard": ["Resolver"],
            "models.ocr": ["Ocr"],
            "paths.allowed": ["AllowedRoots"],
            "reading": ["Excerpt", "Page", "Reader"],
            "run": ["Run"],
        },
    )

__all__ = [
    "AllowedRoots",
    "Cache",
    "ConfigError",
    "Excerpt",
    "InputError",
    "Ocr",
    "Page",
    "Reader",
    "RefusedError",
    "Resolver",
    "Run",
    "ScoutkitError",
    "Settings",
    "UpstreamError",
    "load_settings",
]
