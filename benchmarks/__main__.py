"""`python -m benchmarks [NAME...]`; with no name, all of them. Each runs in a process of its own."""

import subprocess
import sys

NAMES = [
    "startup",
    "reader",
    "reader.accuracy",
    "documents",
    "sheets",
    "passages",
    "claims",
    "real_checks",
    "multihop",
    "dossier",
    "depth",
    "research",
    "images",
    "views",
    "jobs",
    "crowd",
    "load",
]

if unknown := set(sys.argv[1:]) - set(NAMES):
    raise SystemExit(f"No such benchmark: {', '.join(unknown)}. Choose from {', '.join(NAMES)}.")
failed = [name for name in sys.argv[1:] or NAMES if subprocess.call([sys.executable, "-m", f"benchmarks.{name}"])]
raise SystemExit(f"Failed: {', '.join(failed)}" if failed else 0)
