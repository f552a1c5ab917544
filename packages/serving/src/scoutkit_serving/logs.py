"""Logs as JSON lines on standard error, each with the id of the call it belongs to."""

import json
import logging
import os
import stat
import sys
import time

from scoutkit.config import Settings
from scoutkit_serving.pipes import PipeHandler
from scoutkit_tools.call_ids import call_id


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


def _logs_to_a_pipe() -> bool:
    """Node gives its children sockets for pipes."""
    try:
        mode = os.fstat(sys.stderr.fileno()).st_mode
    except (AttributeError, OSError, ValueError):
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)


def start_logging(settings: Settings) -> None:
    own_level = logging.DEBUG if settings.debug else logging.INFO

    def wanted(record: logging.LogRecord) -> bool:
        # Other libraries' debug lines hold whole requests, so DEBUG=1 does not switch them on.
        level = own_level if record.name.startswith("scoutkit") else logging.WARNING
        if record.levelno >= level and record.name.startswith("fastmcp"):
            # Imported here, because commands that run no server log too.
            from scoutkit_serving.fastmcp_internals import fit_log_record

            return fit_log_record(record)
        return record.levelno >= level

    handler = PipeHandler(sys.stderr.fileno()) if _logs_to_a_pipe() else logging.StreamHandler(sys.stderr)
    handler.setFormatter(_JsonLines(settings))
    handler.addFilter(wanted)
    logging.basicConfig(level=own_level, handlers=[handler], force=True)
    logging.captureWarnings(True)
