import os
import signal
import subprocess
import sys
import warnings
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
# Background jobs ignore Ctrl-C, and nohup SIGHUP. The programs under test must not inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
    signal.signal(signal.SIGHUP, lambda *_: None)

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


@pytest.fixture
def run(capfdbinary, monkeypatch):
    """As `cli`, but in this process, for tests that run hundreds of commands."""
    from fastnoise.cli.main import run_command

    monkeypatch.setattr("fastnoise.cli.process.stop_on_signals", lambda: None)

    def run(*args, check=True):
        capfdbinary.readouterr()
        with warnings.catch_warnings():
            code = run_command(list(map(str, args)))
        done = subprocess.CompletedProcess(args, code, *capfdbinary.readouterr())
        assert not check or code == 0, done.stderr.decode()
        return done

    return run


@pytest.fixture
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
