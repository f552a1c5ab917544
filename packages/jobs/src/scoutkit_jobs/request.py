"""What decides whether two requests are the same job, and what of a request is stored."""

import os
from typing import Any

from scoutkit.api.vendors import current_model
from scoutkit.config import Settings
from scoutkit.run import digest


def setup_of(settings: Settings) -> str:
    """A resumed job meets its recorded answers only if it asks the same vendors. Keys themselves may change."""
    given = [name for name, value in settings if value and name.endswith(("_api_key", "searxng_url", "llm_base_url"))]
    models = {
        vendor: model
        for vendor in ("deepseek", "mimo")
        if f"{vendor}_api_key" in given
        and (model := current_model(getattr(settings, f"{vendor}_model"), "")[0])
        != Settings.model_fields[f"{vendor}_model"].default
    }
    if settings.llm_fast_model:
        models["fast"] = settings.llm_fast_model
    return digest([given, settings.backend, settings.llm_model, *([models] if models else [])])


def folders_of(settings: Settings) -> str:
    """An answer from one set of folders must not reach a request that may read only another."""
    return digest(sorted(map(os.path.realpath, settings.document_roots))) if settings.document_roots else ""


def without_keys(value: Any, settings: Settings) -> Any:
    """The work is given what is stored, so a resumed job asks what it asked before."""
    if isinstance(value, dict):
        return {name: without_keys(each, settings) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(without_keys(each, settings) for each in value)
    return settings.redact(value) if isinstance(value, str) else value
