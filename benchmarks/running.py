"""Running the parts of a benchmark, and measuring a process from outside."""

import asyncio
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


def run_parts(*parts):
    """Run each async function, or those named on the command line, with a scratch folder."""
    by_name = {part.__name__: part for part in parts}
    if unknown := set(sys.argv[1:]) - set(by_name):
        raise SystemExit(f"No such part: {', '.join(unknown)}. Choose from {', '.join(by_name)}.")
    for name in sys.argv[1:] or by_name:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            asyncio.run(by_name[name](Path(folder)))


def family(process):
    return [process, *process.children(recursive=True)]


def cpu_s(process):
    """With all its children. One that has ended is counted by its parent."""
    total = 0
    for each in family(process):
        with suppress(psutil.Error):
            total += sum(each.cpu_times()[:4])
    return total


# A child's peak memory starts at its parent's, so a bare interpreter stands between it and the benchmark.
_METER = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{usage.ru_utime + usage.ru_stime} {usage.ru_maxrss * 1024 / 1e6}")
sys.exit(bool(status))
"""


@dataclass(frozen=True)
class Cost:
    output: str
    cpu_s: float
    peak_mb: float


def cost_of(words, env, folder, stdin=""):
    """What a command costs from its start to its exit, with the children that it waited for."""
    words = [sys.executable, "-IS", "-c", _METER, *words]
    finished = subprocess.run(words, env=env, cwd=folder, input=stdin, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr[-3000:]
    return Cost(finished.stdout, *map(float, finished.stdout.split()[-2:]))
