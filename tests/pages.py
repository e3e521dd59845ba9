"""Opening a report in a real browser, and reading the data in one."""

import contextlib
import csv
import io
import json
import shutil
from pathlib import Path

import pytest
from helpers import lda

needs_browser = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
PHONE = {"width": 360, "has_touch": True}


def page_data(*arguments):
    page = lda("report", *arguments, "-o", "-").stdout
    return json.loads(page.partition('id="data" type="application/json">')[2].partition("</script>")[0])


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")


@contextlib.contextmanager
def opened(browser, name, address="", width=1300, **options):
    """A page that must end with no error, no dialog, no request and no sideways scrolling."""
    page = browser.new_page(viewport={"width": width, "height": 800}, **options)
    page.set_default_timeout(15_000)
    problems = []
    url = Path(name).resolve().as_uri()
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: problems.append(dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith((url, "blob:")) or problems.append(request.url))
    page.goto(url + address)
    yield page
    assert fits(page)
    page.close()
    assert not problems


@contextlib.contextmanager
def moving(page):
    """Waits until the page has answered a change of its address."""
    page.evaluate(
        "() => { window.moved = new Promise((done) => addEventListener('hashchange', done, { once: true })) }"
    )
    yield
    page.evaluate("Promise.race([moved.then(() => 1), new Promise((_, fail) => setTimeout(fail, 15000, 'no move'))])")


def visit(page, address):
    with moving(page):
        page.evaluate("(address) => { location.hash = address }", address)


def follow(page, selector):
    with moving(page):
        page.click(selector)


def address_of(page):
    return page.evaluate("location.hash")


def heading(page):
    return page.locator("#view h2").first.inner_text()


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(f"#view {selector}").all_inner_texts()]


def numbers(page, selector):
    """Of the topics that are listed within something."""
    return list(map(int, page.locator(f"{selector} .number").all_inner_texts()))


def downloaded(page, button):
    page.wait_for_timeout(100)  # Chromium drops downloads beyond ten in a second
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_bytes()


def saved(page, chart, kind):
    """A chart's file, by the end of the chart's name. A CSV comes as its rows."""
    content = downloaded(page, page.locator(f"#view figure[data-name$='{chart}'] button", has_text=kind))
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig")))) if kind == "CSV" else content
