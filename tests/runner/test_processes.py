import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import marian_cases
from marian_cases import has_logged, have_ended, stand_in, toy_training, wait_for
from marian_runner import Devices, MarianError, checkpoints, process, training

PARENT = f"""
import sys
from pathlib import Path
sys.path.append({str(Path(marian_cases.__file__).parent)!r})
from marian_cases import toy_training
toy_training(Path(sys.argv[1]), Path(sys.argv[2]), {{"after": "100000u"}}).run()
"""


@pytest.mark.slow
def test_marian_holds_its_folder_and_does_not_outlive_a_killed_parent(
    tmp_path, vocabulary, monkeypatch
):
    monkeypatch.setattr(training, "_LOCK_WAIT", 0)
    with subprocess.Popen([sys.executable, "-c", PARENT, tmp_path, vocabulary]) as parent:
        try:
            wait_for(lambda: has_logged(tmp_path, "Up. 50 "))
            children = psutil.Process(parent.pid).children(recursive=True)
            with pytest.raises(MarianError, match="Another run is training"):
                toy_training(tmp_path, vocabulary).run()
        finally:
            parent.kill()
    assert children
    wait_for(lambda: have_ended(children), 30)
    assert checkpoints.updates(tmp_path) >= 50


def test_a_process_that_ignores_sigterm_is_killed(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "GRACE", 0.2)
    body = "signal.signal(signal.SIGTERM, signal.SIG_IGN); print(flush=True); time.sleep(600)"
    with process.supervised([stand_in(tmp_path / "deaf", body)], stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        child.stdout.close()
    assert child.returncode == -9


SLOW_TO_SAVE = """
def save(*_):
    os.kill(os.getppid(), signal.SIGINT)
    time.sleep(0.5)
    sys.exit(7)
signal.signal(signal.SIGTERM, save)
print(flush=True)
time.sleep(600)
"""


def test_a_repeated_signal_does_not_cut_the_saving_short(tmp_path):
    program = stand_in(tmp_path / "slow", SLOW_TO_SAVE)
    with (
        pytest.raises(KeyboardInterrupt),
        process.supervised([program], stdout=subprocess.PIPE) as child,
        child.stdout,
    ):
        child.stdout.readline()
    assert child.returncode == 7


GROUP = """
import time
from marian_runner.process import supervised
with supervised("sleep 600 & echo $!; wait", shell=True, group=True):
    time.sleep(600)
"""


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGHUP, signal.SIGINT])
def test_a_group_ends_with_its_parent_even_if_the_parent_s_group_is_hit(number):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", GROUP], start_new_session=True, **pipes) as parent:
        grandchild = psutil.Process(int(parent.stdout.readline()))
        wait_for(lambda: psutil.Process(parent.pid).status() == psutil.STATUS_SLEEPING)
        os.killpg(parent.pid, number)
    wait_for(lambda: have_ended([grandchild]), 30)


def test_a_killed_marian_is_reported(tmp_path):
    with pytest.raises(MarianError, match="stopped by signal 9"):
        process.run([stand_in(tmp_path / "m", "os.kill(os.getpid(), 9)")], tmp_path / "log")


def test_a_native_marian_comes_first_and_a_named_one_must_exist(tmp_path, monkeypatch):
    native = stand_in(tmp_path / "marian", "")
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    assert process.find_marian() == [native]
    with pytest.raises(MarianError, match="'no-such-marian' was not found"):
        process.find_marian("no-such-marian")


@pytest.mark.parametrize(("visible", "gpus"), [(None, (0, 1, 2)), ("2,0", (0, 1)), ("", ())])
def test_gpus_are_counted_as_cuda_sees_them(tmp_path, monkeypatch, visible, gpus):
    stand_in(tmp_path / "nvidia-smi", "[print(f'GPU {n}: A100 (UUID: x)') for n in range(3)]")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert Devices.detect().gpus == gpus
