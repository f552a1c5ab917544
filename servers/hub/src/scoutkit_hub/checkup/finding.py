"""One line of the doctor's report."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """A fault is something asked for that does not work; a warning, something missing that Scoutkit can do without.

    The text of either ends with how to mend it.
    """

    level: Literal["ok", "off", "warning", "fault"]
    text: str
