"""Rewrite docs/performance.md and its chart: python -m bench.performance DATA [PART]...

Takes about 25 minutes and 42 GB of disk. With parts named, the others keep their figures.
"""

import argparse
import os
import platform
import re
import tempfile
from importlib.metadata import version
from pathlib import Path

from bench import chart, evaluate, noise, scale, ter, ter_scale
from fastnoise.corpus.parallel import available_cores

DOCS = Path(__file__).parent.parent / "docs"
PAGE = DOCS / "performance.md"


def machine(data: Path, work: Path) -> str:
    facts = dict(re.findall(r"^(.*?)\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    peers = ", ".join(
        f"{name} {version(name)}" for name in ("fast-aug", "OpusTrainer", "sacreBLEU")
    )
    return (
        f"Measured on {available_cores()} cores of an {facts['model name']} (family "
        f"{facts['cpu family']}) with {memory:.0f} GB of memory, under {platform.system()} and "
        f"Python {platform.python_version()}, beside {peers}.\n"
    )


PARTS = {
    "machine": machine,
    "noise": noise.report,
    "process": noise.process_report,
    "python": noise.python_report,
    "scale": scale.report,
    "lexicon": scale.lexicon_report,
    "ter": ter.report,
    "ter-scale": ter_scale.report,
    "evaluate": evaluate.report,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    for name in given.parts or PARTS:
        with tempfile.TemporaryDirectory() as work:
            text = PARTS[name](given.data, Path(work))
        print(text, flush=True)
        before, start, rest = PAGE.read_text("utf-8").partition(f"<!-- {name} -->\n")
        PAGE.write_text(before + start + text + "\n" + rest[rest.index("<!-- end -->") :], "utf-8")
    chart.draw(PAGE.read_text("utf-8"), DOCS / "images" / "speed.svg")


if __name__ == "__main__":
    main()
