"""The NEON path, under an emulator, gives the bytes of this machine's paths."""

import random
import shutil
import subprocess
from pathlib import Path

import pytest

from noise_grid import odd_lines
from support import require

SOURCE = Path(__file__).with_name("kernels.c")
INCLUDED = Path(__file__).parents[2] / "src"


def digests(folder, compiler, emulator, *flags):
    program = folder / "kernels"
    subprocess.run([compiler, "-O2", *flags, "-I", INCLUDED, SOURCE, "-o", program], check=True)
    runs = ([*emulator, program, folder / "text", path] for path in "012")
    return dict(subprocess.check_output(command).split() for command in runs)


@pytest.mark.slow
def test_every_kernel_gives_the_same_on_arm64(data, tmp_path):
    programs = ("cc", "aarch64-linux-gnu-gcc", "qemu-aarch64")
    require(all(map(shutil.which, programs)), "needs qemu-user and gcc-aarch64-linux-gnu")
    news = (path.read_bytes().split(b"\n")[:100] for path in sorted(data.glob("ntrex/ntrex.*")))
    lines = [*(line for some in news for line in some), *map(str.encode, odd_lines())]
    chance = random.Random(1)
    for line in map(bytearray, lines[::3]):  # and each third with one wrong byte
        if line:
            line[chance.randrange(len(line))] = chance.randrange(256)
            lines.append(line)
    (tmp_path / "text").write_bytes(b"\n".join([*lines, b""]))
    plain = digests(tmp_path, "cc", [], "-DFASTNOISE_PLAIN")
    native, arm = (
        digests(tmp_path, "cc", []),
        digests(tmp_path, *programs[1:2], programs[2:], "-static"),
    )
    assert arm.keys() == {b"0", b"1"}
    assert {*arm.values(), *native.values()} == {plain[b"0"]}
