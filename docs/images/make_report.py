"""Remake report.png from the first example of docs/evaluation.md. Needs playwright and Chromium."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

IMAGES = Path(__file__).resolve().parent
ROOT = IMAGES.parent.parent
EXAMPLES_SHOWN = 2


def main() -> None:
    manual = (ROOT / "docs" / "evaluation.md").read_text("utf-8")
    script = re.findall(r"```sh\n(.*?)```", manual, re.DOTALL)[0]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        shutil.copytree(ROOT / "examples", Path(folder, "examples"))
        subprocess.run(["sh", "-ec", script], cwd=folder, check=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": 800}, device_scale_factor=1.5)
        page.goto(Path(folder, "robustness", "report.html").as_uri())
        last = page.locator(".example:visible").nth(EXAMPLES_SHOWN - 1)
        bottom = last.evaluate("element => element.getBoundingClientRect().bottom + scrollY")
        clip = {"x": 0, "y": 0, "width": 1100, "height": bottom}
        page.screenshot(path=IMAGES / "report.png", full_page=True, clip=clip)


if __name__ == "__main__":
    main()
