"""A script that ends a process when the script's own parent is gone, however that went.

The parent writes the process id to stdin and holds the pipe open; the system closes it.
A negative id means that process and its group.
"""

import os
import signal
import sys
import time
from contextlib import suppress


def main(grace: float) -> None:
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    if not (written := sys.stdin.read()):
        return
    target = int(written)
    deadline = time.monotonic() + grace
    with suppress(OSError):
        os.kill(target, signal.SIGTERM)
        if sys.platform != "win32":
            with suppress(ProcessLookupError):
                while time.monotonic() < deadline:
                    time.sleep(0.05)
                    os.kill(abs(target), 0)
            os.kill(target, signal.SIGKILL)


if __name__ == "__main__":
    main(float(sys.argv[1]))
