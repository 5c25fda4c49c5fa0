"""Rewrite docs/performance.md and its chart: python -m bench.performance DATA [PART]...

Takes an hour and 48 GB of disk in TMPDIR. With parts named, the others keep their figures.
A part that has no marker on the page is only printed.
"""

import argparse
import os
import platform
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from bench import (
    chart,
    commands,
    evaluate,
    gate,
    kept,
    noise,
    realism,
    records,
    release,
    scale,
    ter,
)
from bench.setting import RELEASE, ROOT, Setting, processor, run
from fastnoise.corpus.io.threads import available_cores
from fastnoise.noise.settings import NOISE_VERSION

PAGE = ROOT / "docs/performance.md"
CHART = ROOT / "docs/images/speed.svg"


def machine(setting: Setting) -> str:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    commit = run("git", "-C", ROOT, "rev-parse", "--short", "HEAD").decode().strip()
    peers = ", ".join(
        f"{name} {version(name)}" for name in ("fast-aug", "OpusTrainer", "sacreBLEU")
    )
    return (
        f"Measured on {available_cores()} cores ({processor()}) with {memory:.0f} GB of memory, "
        f"under {platform.system()} and Python {platform.python_version()},\nwith {peers}. "
        f"The code is commit {commit} (noise version {NOISE_VERSION}).\n"
    )


PARTS: dict[str, Callable[[Setting], str]] = {
    "machine": machine,
    "noise": noise.report,
    "languages": noise.languages_report,
    "terms": noise.terms_report,
    "jobs": commands.report,
    "workers": commands.workers_report,
    "serial": commands.serial_report,
    "tenfold": scale.tenfold_report,
    "ter": ter.report,
    "realism": realism.report,
    "robust": realism.robust_report,
    "log": realism.log_report,
    "fitting": realism.speed_report,
    "log-speed": realism.log_speed_report,
    "records": records.report,
    "types": noise.types_report,
    "python": noise.python_report,
    "vocabulary": scale.vocabulary_report,
    "evaluate": evaluate.report,
    "gate": gate.report,
    "kept": kept.report,
    "scale": scale.report,
    "release": release.report,
    "release-realism": release.realism_report,
}


def rewrite(page: Path, name: str, text: str) -> None:
    before, start, rest = page.read_text("utf-8").partition(f"<!-- {name} -->\n")
    if start:
        page.write_text(before + start + text + "\n" + rest[rest.index("<!-- end -->") :], "utf-8")


def run_parts(setting: Setting, names: list[str], page: Path) -> list[str]:
    """Return the parts that failed. They cost the others nothing."""
    failed = []
    for name in names:
        start = time.monotonic()
        try:
            text = PARTS[name](setting)
        except (Exception, SystemExit):
            traceback.print_exc()
            failed.append(name)
        else:
            print(f"{text}\n[{name}: {time.monotonic() - start:.0f} s]\n", flush=True)
            rewrite(page, name, text)
    return failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument(
        "--release",
        type=Path,
        default=os.environ.get("FASTNOISE_RELEASE") or ROOT / "build" / RELEASE,
        help=f"a folder with {RELEASE} installed in its .venv (also FASTNOISE_RELEASE); "
        "if there is none, it is built there",
    )
    parser.add_argument(
        "--shrink", type=int, default=1, help="a trial at sizes divided by this; the docs stay"
    )
    given = parser.parse_intermixed_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled
    with tempfile.TemporaryDirectory() as folder:
        work, page, image = Path(folder), PAGE, CHART
        if given.shrink != 1:
            page, image = work / PAGE.name, work / CHART.name
            page.write_bytes(PAGE.read_bytes())
        setting = Setting(given.data, work, given.release, given.shrink)
        failed = run_parts(setting, given.parts or list(PARTS), page)
        chart.draw(page.read_text("utf-8"), image)
    if failed:
        sys.exit(f"These parts failed, and keep their old figures: {' '.join(failed)}")


if __name__ == "__main__":
    main()
