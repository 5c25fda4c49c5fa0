"""The manual's `sh` and `python` blocks, run in order for each page, and its links."""

import re
from pathlib import Path

import pytest

from fastnoise import Noiser
from fastnoise._core.noise import TYPES
from fastnoise.noise.languages import language_codes, load_language
from fastnoise.noise.types import supported_types
from manual import BLOCK, run_blocks
from noise_cases import SENTENCE, noiser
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
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if BLOCK.search(text)])
def test_the_examples_run(page, tmp_path):
    printed = run_blocks(BLOCK.findall(PAGES[page]), tmp_path)
    if page == "docs/guide.md":
        said = "".join(printed)
        assert re.search(r"t5 loses placeholders.*\{name\}", said)
        assert "The model is now more robust" in said
        assert printed[-2].endswith("The gate exited with 1.\n")
    if page in ("README.md", "docs/records.md", "docs/ter.md"):  # with their first block's output
        assert f"```text\n{printed[0]}```" in PAGES[page]


def test_the_readme_s_job_is_the_guide_s():
    job = PAGES["README.md"].split("```text\n")[2].partition("```")[0]
    options = set(re.findall(r"(?<= )-[-a-z]+ \S+", job))
    guide = " ".join(PAGES["docs/guide.md"].split())
    assert {option for option in options if option not in guide} == set()
    assert len(options) > 10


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
    lang = {"remove-opening-punctuation": "es", "sound-alike": "es", "transliterate": "ru"}.get(
        name
    )
    each = Noiser(lang, name) if lang else noiser(name)
    assert all(noisy in each.batch([clean] * 20_000) for clean, noisy in pairs)


def test_the_table_of_languages_says_what_each_gets():
    rows = re.findall(
        r"^\| `([a-z-]+)`[^|]*\| ([a-z -]+) \|$", PAGES["docs/languages.md"], re.MULTILINE
    )
    supported = {code: supported_types(load_language(code)) for code in language_codes()}
    assert len(rows) == 6
    for name, codes in rows:
        assert codes.split() == [code for code in supported if name in supported[code]]
