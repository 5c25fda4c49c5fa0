"""Run an installed fastnoise's augment, fit, ter and evaluate on the bundled example."""

import csv
import json
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"


def run(*arguments: str | Path) -> bytes:
    command = [Path(sysconfig.get_path("scripts"), "fastnoise"), *arguments]
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr.decode(errors='replace')}")
    return done.stdout


def main() -> None:
    for name in ("corpus.lv", "corpus.en"):
        shutil.copy(EXAMPLES / name, name)
    pairs = Path("corpus.lv").read_bytes().count(b"\n")

    run("augment", "corpus.lv", "corpus.en", "--lang", "lv", "--min-count", "1", "-o", "all.zst")
    run("noise", "corpus.lv", "--lang", "lv", "--types", "latinize", "-o", "plain.lv.gz")
    assert run("noise", "all.zst", "--lang", "lv", "--prob", "0").count(b"\n") == 2 * pairs
    assert 0 < json.loads(run("ter", "plain.lv.gz", "corpus.lv", "--json"))["score"] < 100

    typed, corrected = (EXAMPLES / f"messages.{side}.en" for side in ("typed", "corrected"))
    run("fit", typed, corrected, "--lang", "en", "-o", "users.toml")
    noisy = run("noise", corrected, "--lang", "en", "--types", "users.toml")
    assert noisy != corrected.read_bytes()

    Path("echo.py").write_text("import sys\nsys.stdout.buffer.write(sys.stdin.buffer.read())\n")
    system = f'echo="{Path(sys.executable).as_posix()}" echo.py'
    run("evaluate", "corpus.lv", "--lang", "lv", "--system", system, "-o", "report")
    with open("report/results.csv", encoding="utf-8") as file:
        scores = [
            float(row["value"]) for row in csv.DictReader(file) if row["metric"] == "10nt-ter"
        ]
    assert max(scores) > 0
    assert Path("report/report.html").stat().st_size
    print(f"augment, fit, ter and evaluate work on Python {platform.python_version()}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            main()
        finally:
            os.chdir(EXAMPLES)
