"""The manual's `sh` and `python` blocks, run in order for each page, and its links."""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from fastnoise._core.noise import TYPES
from noise_cases import EXAMPLES, SENTENCE, outcomes
from support import require

ROOT = Path(__file__).parent.parent
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *EXAMPLES.glob("*/*.md")]
}
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)
PROGRAMS = {"sh": ["bash", "-e", "-c"], "python": [sys.executable, "-c"]}


def run_page(page, folder):
    """Return what each block printed."""
    shutil.copytree(EXAMPLES, folder / "examples")
    shutil.copytree(EXAMPLES / "systems", folder / "systems")
    for name in ("corpus.lv", "corpus.en"):
        shutil.copy(EXAMPLES / name, folder)
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    printed = []
    for language, code in BLOCK.findall(PAGES[page]):
        done = subprocess.run(
            [*PROGRAMS[language], code],
            cwd=folder,
            env=os.environ | {"PATH": path, "PYTHONUTF8": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, f"{code}\n{done.stderr[-3000:]}"
        printed.append(done.stdout)
    return printed


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if BLOCK.search(text)])
def test_the_examples_run(page, tmp_path):
    if "fastnoise experiment" in "".join(code for _, code in BLOCK.findall(PAGES[page])):
        require(find_spec("pymarian"), "needs Marian: pip install '.[marian]'")
    printed = run_page(page, tmp_path)
    if page in ("README.md", "docs/records.md", "docs/ter.md"):  # with their first block's output
        assert f"```text\n{printed[0]}```" in PAGES[page]


@pytest.mark.parametrize("page", PAGES)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("name", TYPES)
def test_each_type_is_described_with_a_true_example(name):
    example = re.search(rf"^\| \W*`{name}`\W*?\| (.*?) \|", PAGES["docs/noise.md"], re.MULTILINE)[1]
    assert "`" in example or example in outcomes(name, SENTENCE, 20_000)
