"""The manual's `sh` and `python` blocks, run in order for each page, and its links."""

import re
from pathlib import Path

import pytest

from fastnoise._core.noise import TYPES
from manual import BLOCK, run_blocks
from noise_cases import SENTENCE, outcomes
from support import EXAMPLES

ROOT = Path(__file__).parent.parent
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [
        *sorted(ROOT.glob("*.md")),
        *sorted(ROOT.glob("docs/*.md")),
        *EXAMPLES.glob("*/*.md"),
    ]
}


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if BLOCK.search(text)])
def test_the_examples_run(page, tmp_path):
    printed = run_blocks(BLOCK.findall(PAGES[page]), tmp_path)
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
    pairs = re.findall(r"`(.*?)` → `(.*?)`", example) or [(SENTENCE, example)]
    assert all(noisy in outcomes(name, clean, 20_000) for clean, noisy in pairs)
