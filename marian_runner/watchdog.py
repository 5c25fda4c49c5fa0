"""A script that stops a process when the script's parent exits, for whatever reason.

The parent writes two process ids to stdin, one for SIGTERM and one for SIGKILL, and keeps the pipe
open. The OS closes the pipe when the parent dies. A negative id means a process group.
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
    stopped, killed = map(int, written.split())
    deadline = time.monotonic() + grace
    with suppress(OSError):
        os.kill(stopped, signal.SIGTERM)
        if sys.platform != "win32":
            with suppress(ProcessLookupError):
                while time.monotonic() < deadline:
                    time.sleep(0.05)
                    os.kill(abs(stopped), 0)
            os.kill(killed, signal.SIGKILL)


if __name__ == "__main__":
    main(float(sys.argv[1]))
