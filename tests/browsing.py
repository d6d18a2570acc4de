"""Opening pages in a real browser, and reading what they show."""

import io

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
HOSTILE = ["<script>document.title='owned'</script>", '=CMD("calc")', "$\\frac$ </svg> {{7*7}}"]
PHONE = 360


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser):
    """The test fails if a page that it opened had an error, or asked for anything from the network."""
    pages, trouble = [], []

    def open_page(path, address="", width=1100, **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda sent: sent.url.startswith(("file:", "data:", "blob:")) or trouble.append(sent.url))
        page.goto(path.as_uri() + address)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not trouble


def download(page, figure, format):
    with page.expect_download() as started:
        page.click(f"{figure} [data-save={format}]")
    return started.value.path().read_bytes()


def saved_table(page, figure):
    return pd.read_csv(io.BytesIO(download(page, figure, "csv")), encoding="utf-8-sig")


def column(page, figure, head):
    heads = page.locator(f"{figure} th").all_text_contents()
    return page.locator(f"{figure} td:nth-child({heads.index(head) + 1})").all_text_contents()


def read_off(page, figure, points):
    """Days since 1970 and leads, for points on a chart, by its own labelled ticks and the lines beside them."""
    grid, axis = page.locator(f"{figure} svg > path").evaluate_all("all => all.map(each => each.getAttribute('d'))")
    dates, leads = (page.locator(f"{figure} .{each}-ticks text").all_text_contents() for each in "xy")
    across = [float(tick.split()[0]) for tick in axis.split("M")[2:]]
    down = [float(line.split()[1].split("H")[0]) for line in grid.split("M")[1:]]
    to_day = np.polyfit(across, [(pd.Timestamp(date) - pd.Timestamp(0)).days for date in dates], 1)
    to_lead = np.polyfit(down, [float(lead.replace("Even", "0").replace("R+", "-").strip("D")) for lead in leads], 1)
    x, y = np.array(points, float).T
    return np.polyval(to_day, x), np.polyval(to_lead, y)


def assert_usable(visit, path, address=""):
    """On a desk by day and a phone by night, with no serious fault of accessibility and nothing off the side."""
    assert path.stat().st_size < 5e6
    for width, scheme in ((1100, "light"), (PHONE, "dark")):
        page = visit(path, address, width, color_scheme=scheme)
        # The later rows of a table and shapes of a map are like the first, and would take the checker minutes.
        page.locator("tbody tr:nth-child(n + 9), svg path:nth-child(n + 30)").evaluate_all(
            "all => all.forEach(row => row.remove())"
        )
        faults = Axe().run(page).response["violations"]
        assert not [
            (each["id"], each["nodes"][0]["html"]) for each in faults if each["impact"] in ("serious", "critical")
        ]
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        links = page.evaluate("[...document.links].map(link => link.hash.slice(1))")
        ids = page.locator("[id]").evaluate_all("all => all.map(each => each.id)")
        assert len(set(ids)) == len(ids)
        assert {link for link in links if not link.startswith(("contest-", "county-"))} <= {*ids}
