"""Logs as JSON lines on standard error, each with the id of the call it belongs to."""

import json
import logging
import sys
import time
from contextvars import ContextVar

from scoutkit.config import Settings

call_id: ContextVar[str] = ContextVar("call_id", default="")

# FastMCP logs every failed call with a traceback; ours says the same with the call id.
_REPEATED_BY_FASTMCP = ("Error calling tool", "Invalid arguments for tool")


class _JsonLines(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(record.created)),
            "level": record.levelname.lower(),
            "logger": record.name,
            "call_id": call_id.get(),
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
            "trace": self.formatException(record.exc_info) if record.exc_info else "",
        }
        shown = {key: self._settings.redact(value) if isinstance(value, str) else value for key, value in line.items()}
        return json.dumps({key: value for key, value in shown.items() if value != ""}, default=str)


def start_logging(settings: Settings) -> None:
    own_level = logging.DEBUG if settings.debug else logging.INFO

    def wanted(record: logging.LogRecord) -> bool:
        # Other libraries' debug lines hold whole requests, so DEBUG=1 does not switch them on.
        level = own_level if record.name.startswith("scoutkit") else logging.WARNING
        return record.levelno >= level and not str(record.msg).startswith(_REPEATED_BY_FASTMCP)

    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_JsonLines(settings))
    handler.addFilter(wanted)
    logging.basicConfig(level=own_level, handlers=[handler], force=True)
    logging.captureWarnings(True)
