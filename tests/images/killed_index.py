"""`scoutkit-images --index` in a process that names each picture it opens, and is killed at a chosen moment."""

import os
import signal
import subprocess
import sys
import threading
import time

from scoutkit_images_server.cli import main

_MARK = "opened "


def index_until_killed(root, env, opens, share=0):
    """The names that it opened. The kill follows that many, by `share` of the time that the one before took."""
    command = [sys.executable, __file__, str(opens), str(share), "--index", root]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300, check=False)
    names = [line.removeprefix(_MARK) for line in done.stdout.splitlines() if line.startswith(_MARK)]
    assert done.returncode in (0, -signal.SIGKILL), done.stderr
    return names, done.returncode != 0


def _watch(opens, share):
    times = []

    def hook(event, arguments):
        if event == "open" and str(arguments[0]).endswith((".png", ".jpg")):
            os.write(1, f"\n{_MARK}{os.path.basename(arguments[0])}\n".encode())  # noqa: PTH119
            times.append(time.monotonic())
            if len(times) == opens and share:
                threading.Timer(share * (times[-1] - times[-2]), os.kill, (os.getpid(), signal.SIGKILL)).start()
            elif len(times) == opens:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)


if __name__ == "__main__":
    _watch(int(sys.argv.pop(1)), float(sys.argv.pop(1)))
    main()
