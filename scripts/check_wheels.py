"""Resolves the dependencies for each supported platform and Python, from wheels alone. It needs the package index."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
PLATFORMS = (
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
)
# pyvips is pure Python and is published only as source; its library comes as the wheel pyvips-binary.
WHEELS_ONLY = ("--only-binary", ":all:", "--no-binary", "pyvips")


def resolve(platform: str, python: str, extras: bool, *options: str) -> str:
    """What went wrong, or "". Installers take the newest version whether or not it has a wheel, hence two steps."""
    words = ["uv", "pip", "compile", "--quiet", *options, "--python-platform", platform, "--python-version", python]
    env = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0" if extras else "13.0"}
    wanted = ["--no-sources", *(["--all-extras"] if extras else []), "pyproject.toml"]
    chosen = subprocess.run([*words, *wanted], cwd=PROJECT, env=env, capture_output=True, text=True)
    if chosen.returncode:
        return chosen.stderr
    found = subprocess.run(
        [*words, "--no-deps", *WHEELS_ONLY, "-"], input=chosen.stdout, env=env, capture_output=True, text=True
    )
    return found.stderr if found.returncode else ""


def main() -> int:
    # One resolution for all platforms fills uv's cache, so the index is asked again only after a failure.
    everything = ["uv", "pip", "compile", "--quiet", "--universal", "--no-sources", "--all-extras", "pyproject.toml"]
    subprocess.run([*everything, "--python-version", PYTHONS[0]], cwd=PROJECT, stdout=subprocess.DEVNULL, check=True)
    targets = list(product(PLATFORMS, PYTHONS, (False, True)))
    with ThreadPoolExecutor(4) as pool:
        faults = list(pool.map(lambda target: resolve(*target, "--offline") and resolve(*target), targets))
    for (platform, python, extras), fault in zip(targets, faults, strict=True):
        if fault:
            print(f"{platform}, Python {python}, {'all extras' if extras else 'base'}: {' '.join(fault.split())}")
    print(f"{faults.count('')} of {len(targets)} resolve to wheels.")
    return 1 if any(faults) else 0


if __name__ == "__main__":
    sys.exit(main())
