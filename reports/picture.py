"""Photograph the example report for the README. It needs the dev extra, and Chromium on the PATH."""

import io
import shutil
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

HERE = Path(__file__).resolve().parent
WIDTH, HEIGHT, GAP = 940, 1284, 2

report = Path(sys.argv[1]).resolve() if sys.argv[1:] else HERE / "forecast-2016.html"
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
    page.goto(report.as_uri())
    top = page.screenshot()
    page.click("#tile-OH")
    page.wait_for_selector("#panel h3:text('Ohio')")
    page.locator("#panel .dots circle").nth(2).hover(force=True)
    contest = page.screenshot()

picture = Image.new("RGB", (2 * WIDTH + GAP, HEIGHT), "lightgrey")
for side, shot in enumerate((top, contest)):
    picture.paste(Image.open(io.BytesIO(shot)), (side * (WIDTH + GAP), 0))
picture.save(HERE / "page.png", optimize=True)
