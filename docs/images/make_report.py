"""Remake report.png: python make_report.py REPORT.html. Needs playwright and Chromium.

The report is that of "A real system" in docs/evaluation.md. The picture ends above its sentences.
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

WIDTH = 1100


def main(report: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 800}, device_scale_factor=1.5)
        page.goto(report.resolve().as_uri())
        bottom = page.locator("#bars").evaluate("it => it.getBoundingClientRect().bottom + scrollY")
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": bottom + 16}
        page.screenshot(path=Path(__file__).with_name("report.png"), full_page=True, clip=clip)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
