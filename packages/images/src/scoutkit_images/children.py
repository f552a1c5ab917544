"""Runs other programs, under a time limit, where a crash or a runaway cannot reach the server."""

import os
import subprocess
import sys
from collections.abc import Sequence

# -P: the working directory may be any project, and nothing is to be imported from it.
PYTHON_MODULE = (sys.executable, "-P", "-m")

if sys.platform == "win32":
    _FLAGS = subprocess.CREATE_NO_WINDOW
else:
    _FLAGS = 0


def start_child(command: Sequence[str], **variables: str) -> subprocess.Popen[bytes]:
    """With pipes of its own: our standard input and output belong to the protocol."""
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, **variables},
        creationflags=_FLAGS,
    )


def run_child(command: Sequence[str], given: bytes, seconds: float, **variables: str) -> bytes | None:
    """The child's output, or None if it failed. Raises `subprocess.TimeoutExpired` after ending a slow one."""
    with start_child(command, **variables) as child:
        try:
            output, _ = child.communicate(given, seconds)
        finally:
            child.kill()
    return None if child.returncode else output
