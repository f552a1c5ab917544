"""Stored records, which an older or a newer Scoutkit may have written."""

from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Record = TypeVar("Record", bound="DataclassInstance")


def from_record(kind: type[Record], stored: Mapping[str, Any], **converted: Any) -> Record:
    """An unknown key is skipped and a missing one takes its default, so a new field breaks no reader."""
    known = {field.name for field in fields(kind) if field.init}
    return kind(**{name: value for name, value in stored.items() if name in known} | converted)


def to_record(value: "DataclassInstance", *always: str) -> dict[str, Any]:
    """The fields in `always`, and the others only where they are set, so that a new field changes no stored key."""
    return {
        field.name: getattr(value, field.name)
        for field in fields(value)
        if field.name in always or getattr(value, field.name) != field.default
    }
