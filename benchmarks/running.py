"""Running the parts of a benchmark, and measuring a process from outside."""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


def run_parts(*parts):
    """Run each async function, or those named on the command line, with a scratch folder."""
    by_name = {part.__name__: part for part in parts}
    if unknown := set(sys.argv[1:]) - set(by_name):
        raise SystemExit(f"No such part: {', '.join(unknown)}. Choose from {', '.join(by_name)}.")
    for name in sys.argv[1:] or by_name:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            asyncio.run(by_name[name](Path(folder)))


@dataclass(frozen=True)
class Cost:
    output: str
    cpu_s: float
    peak_mb: float
    wall_s: float


def cost_of(words, env, folder, stdin=""):
    """What a command costs from its start to its exit, with the children that it waited for."""
    (folder / "in").write_text(stdin)
    with (folder / "in").open() as source, (folder / "out").open("w") as out, (folder / "err").open("w") as err:
        began = time.monotonic()
        process = subprocess.Popen(words, env=env, cwd=folder, stdin=source, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
    assert status == 0, (folder / "err").read_text()[-3000:]
    cpu_s = usage.ru_utime + usage.ru_stime
    return Cost((folder / "out").read_text(), cpu_s, usage.ru_maxrss * 1024 / 1e6, time.monotonic() - began)
