"""Serves four real manuals behind searx on loopback, and prints the settings that use them."""

import signal
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from tests.support.manuals import MANUALS, Manuals
from tests.support.processes import searx


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that searx is stopped too
    with tempfile.TemporaryDirectory() as folder, Manuals() as manuals, searx(manuals, Path(folder)) as url:
        for name, (package, _) in MANUALS.items():
            print(f"# {package}: {manuals.url}/{name}/")
        print(f"SEARXNG_URL={url}\nMCP_FETCH_ALLOW_HOSTS={manuals.host}\nSEARCH_KEYLESS=off", flush=True)
        with suppress(KeyboardInterrupt):
            threading.Event().wait()


if __name__ == "__main__":
    main()
