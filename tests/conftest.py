import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from support import require

# The checkout's folder must not shadow an installed wheel, here or in a subprocess.
os.environ["PYTHONSAFEPATH"] = "1"
if sys.path[0] in ("", str(Path(__file__).parent.parent)):
    del sys.path[0]

os.environ.pop("PYTHONUNBUFFERED", None)  # it hides faults that users would meet
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each command compiles the package again
# A shell's background jobs ignore Ctrl-C, and would pass that on to the programs under test.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("FASTNOISE_TEST_DATA")
    require(
        folder and Path(folder).is_dir(),
        "needs real corpora: set FASTNOISE_TEST_DATA (see docs/architecture.md)",
    )
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def cli():
    def run(*args, stdin=b"", check=True, **popen):
        command = [sys.executable, "-m", "fastnoise", *map(str, args)]
        done = subprocess.run(command, input=stdin, capture_output=True, check=False, **popen)
        assert b"Traceback" not in done.stderr or "--debug" in args, done.stderr.decode()
        assert not check or done.returncode == 0, done.stderr.decode()
        return done

    return run
