"""A real one-node Slurm on loopback. It has no authentication, so it is for tests alone."""

import getpass
import os
import shutil
import socket
import subprocess
import time

import pytest

from support import require

CONFIG = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/none
CredType=cred/none
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES State=UP
"""


def ask(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.split()


def queued(states="pending,running,completing"):
    """The ids of the jobs that are in one of the states."""
    return ask("squeue", "--noheader", "--array", "--format=%i", f"--states={states}")


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


def free_ports():
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        return one.getsockname()[1], two.getsockname()[1]


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    """Two CPUs in the partition "main", named by SLURM_CONF while a module's tests run."""
    search = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    programs = [shutil.which(name, path=search) for name in ("slurmctld", "slurmd")]
    require(all(programs) and shutil.which("sbatch"), "Slurm is not installed")
    folder = tmp_path_factory.mktemp("slurm")
    host = socket.gethostname().partition(".")[0]
    config = folder / "slurm.conf"
    config.write_text(
        CONFIG.format(host=host, user=getpass.getuser(), folder=folder, ports=free_ports())
    )
    for name in ("state", "spool"):
        (folder / name).mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLURM_CONF", str(config))
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        daemons = [subprocess.Popen([program, "-D"], **quiet) for program in programs]
        try:
            wait_until(lambda: ask("sinfo", "--noheader", "--format=%T") == ["idle"])
            yield config
            ask("scancel", "--partition=main")
            wait_until(lambda: not queued())
        finally:
            for daemon in daemons:
                daemon.kill()
                daemon.wait()
