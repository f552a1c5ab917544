"""Arguments as clients and models really send them, brought to the form that a tool's schema states."""

import json
import re
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from scoutkit.errors import InputError

# Some clients spell a value that they leave out as one of these. In free text they are words like any other.
_SPELLED_NOTHING = ("null", "undefined")
_FREE_TEXT = ("query", "text", "instructions", "pattern", "shows")


def fit_arguments(arguments: Mapping[str, Any], schema: Mapping[str, Any]) -> dict[str, Any]:
    properties = schema.get("properties", {})
    required = schema.get("required", ())
    names = {_fold(name): name for name in properties}
    fitted: dict[str, Any] = {}
    for key, sent in arguments.items():
        name = names.get(_fold(key))
        if sent is None or (name not in required and _is_unset(sent, name)):
            continue
        if name is None:
            raise InputError(f"Unknown argument `{key[:60]}`. This tool takes: {', '.join(properties) or 'nothing'}.")
        value = _fit_value(sent, properties[name])
        if fitted.setdefault(name, value) != value:
            raise InputError(f"`{name}` was given twice, with different values. Send it once.")
    if missing := [name for name in required if name not in fitted]:
        raise InputError(f"The required argument `{missing[0]}` is missing. Call again with it.")
    return fitted


def explain_invalid(error: ValidationError) -> str:
    faults = []
    for fault in error.errors()[:5]:
        reason = re.sub(r"^(Input|String|List|Value error,) ", "", fault["msg"]).partition(", unable to")[0]
        got = json.dumps(fault["input"], ensure_ascii=False, default=str)
        faults.append(f"`{fault['loc'][0]}` {reason}; got {got if len(got) <= 60 else got[:57] + '...'}.")
    return f"Bad argument: {' '.join(faults)} Call again with it corrected."


def _fold(name: str) -> str:
    return re.sub(r"[-_\s]", "", name).lower()


def _is_unset(value: Any, name: str | None) -> bool:
    if not isinstance(value, str):
        return value in ([], {})
    return not value.strip() or (value.strip() in _SPELLED_NOTHING and name not in _FREE_TEXT)


def _fit_value(value: Any, schema: Mapping[str, Any]) -> Any:
    kind = schema.get("type")
    if kind == "string":
        text = _as_text(value)
        return next((choice for choice in schema.get("enum", ()) if _fold(choice) == _fold(text)), text)
    if kind == "array":
        items = _as_list(value)
        return [_fit_value(item, schema.get("items", {})) for item in items]
    if isinstance(value, str):
        # "10,000" and "10 000" are numbers; "1,5" is not guessed at.
        return re.sub(r"(?<=\d)[, ](?=\d{3}(?!\d))", "", value.strip())
    return value


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return ",".join(map(_as_text, value))
    return json.dumps(value, ensure_ascii=False)


def _as_list(value: Any) -> list[Any]:
    if not isinstance(value, str):
        return value if isinstance(value, list) else [value]
    try:
        decoded = json.loads(value)
    except (ValueError, RecursionError):
        decoded = None
    return decoded if isinstance(decoded, list) else [line for line in value.splitlines() if line.strip()]
