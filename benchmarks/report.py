"""The report of a saved model: the time to write it, its size, and how quickly the page answers in Chromium."""

import argparse
import shlex
import shutil
import statistics
import time

from common import LDA, row, run, scratch
from playwright.sync_api import sync_playwright

# Until the frame after each change has been laid out and painted.
SWITCHES = """async (addresses) => {
  const times = [];
  for (const address of addresses) {
    const start = performance.now();
    location.hash = address;
    await new Promise((done) => addEventListener("hashchange", done, { once: true }));
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    times.push(performance.now() - start);
  }
  return times;
}"""


def in_browser(path):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto(path.as_uri())
        row("open", f"{time.perf_counter() - start:.2f} s")
        topics = page.locator(".family .number").all_inner_texts()[:50]
        words = [name.split()[0] for name in page.locator(".family .name").all_inner_texts()[:50]]
        changes = {
            "another topic": [f"#topic-{topic}" for topic in topics],
            "another topic on the map": [f"#topic-{topic}/map" for topic in topics],
            "a search": [f"#search?find={word}" for word in dict.fromkeys(words)],
        }
        for name, addresses in changes.items():
            times = page.evaluate(SWITCHES, addresses)
            row(name, f"median {statistics.median(times):.0f} ms", f"longest {max(times):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--options", default="", help="for lda report, in one argument")
    parser.add_argument("--against", metavar="PROGRAM", help="another release's lda, to time in turn with this one")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    programs = [LDA, *filter(None, [options.against])]
    with scratch() as folder:
        pages = [folder / f"{number}.html" for number in range(len(programs))]
        commands = [
            (program, "report", options.model, *shlex.split(options.options), "-o", page)
            for program, page in zip(programs, pages, strict=True)
        ]
        costs = zip(*([run(*command) for command in commands] for _ in range(options.runs)), strict=True)
        for program, page, own in zip(programs, pages, costs, strict=True):
            seconds = statistics.median(cost.seconds for cost in own)
            row(program, f"{seconds:.2f} s", f"{own[0].megabytes:.0f} MB", f"page {page.stat().st_size / 1e6:.2f} MB")
        in_browser(pages[0])


if __name__ == "__main__":
    main()
