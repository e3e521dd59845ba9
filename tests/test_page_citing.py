"""What people take from the report: comparisons, figures, names and paper. In a real browser."""

import re
import shutil
import struct
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from helpers import PLANTED, lda, lda_json, posts, write
from pages import PHONE, downloaded, fits, follow, heading, needs_browser, numbers, opened, saved, texts, visit
from playwright.sync_api import expect

pytestmark = needs_browser
MARKUP = '</script><img/src=x/onerror=alert(1)><b>"bold"</b><a/href=x>'


def svg_text(content):
    return "".join(ElementTree.fromstring(content).itertext())


def test_a_trend_states_its_peak_and_has_the_figures_of_the_command(browser, speeches, speeches_page):
    rows = lda_json("trends", speeches, "--by", "date:decade", "--topic", 4)
    peak = max(rows, key=lambda row: row["share"])
    with opened(browser, speeches_page, "#topic-4") as page:
        assert texts(page, ".peak")[0].startswith(f"Highest in {peak['group']} (")
        page.click("text=Show as a table")
        expect(page.locator("#view tbody td:first-child")).to_have_text([row["group"] for row in rows])
        table = saved(page, "by date", "CSV")
        for name in ("documents", "share", "low", "high"):
            assert [float(row[name]) for row in table] == pytest.approx([row[name] for row in rows], abs=6e-5)

        expected = [row for row in lda_json("effects", speeches, "--on", "party") if row["term"] == "party=Republican"]
        follow(page, "#tab-effects")
        page.select_option("#term", "party=Republican")
        assert heading(page) == "Effects of party=Republican, against Democratic"
        assert numbers(page, ".effects") == [row["topic"] for row in sorted(expected, key=lambda row: -row["estimate"])]
        assert page.locator(".effects .bar:not(.faint)").count() == sum(row["q"] < 0.05 for row in expected)


def test_groups_are_ranked_and_all_named(browser, speeches):
    lda("report", speeches, "--by", "president", "--no-text", "-o", "page.html")
    rows = sorted(
        lda_json("trends", speeches, "--by", "president", "--topic", 2), key=lambda row: -round(row["share"], 4)
    )
    with opened(browser, "page.html", "#topic-2", **PHONE) as page:
        assert texts(page, ".groups .label") == [row["group"] for row in rows] and len(rows) == 43
        widths = [bar.bounding_box()["width"] for bar in page.locator(".groups .bar").all()]
        assert widths == sorted(widths, reverse=True) and widths[0] > 2 * widths[-1]
        figure = svg_text(saved(page, "by president", "SVG"))
        assert all(row["group"] in figure for row in rows)


def test_a_few_years_get_whole_ticks_and_a_second_column_gets_lines(browser):
    posts(90).assign(year=[2022, 2023, 2024] * 30, code=range(10_000, 10_090)).to_csv("a.csv", index=False)
    lda("train", "a.csv", "-k", 3, "-n", 9, "-o", "m")
    lda("report", "m", "--by", "year", "--by", "side")
    with opened(browser, "m.html", "#topic-0") as page:
        assert page.locator("#view .xtick").all_text_contents() == ["2022", "2023", "2024"]
        assert page.locator("#view .legendtext").all_text_contents() == ["a", "b"]
    lda("report", "m", "--by", "code")
    with opened(browser, "m.html", "#topic-0") as page:
        assert "first 60 of 90" in page.inner_text(".groups")
        page.click("text=Show all")
        assert page.locator(".groups .label").count() == 90


def test_every_chart_is_saved_on_white_with_its_data(browser, speeches_page):
    views = {
        "#overview": ["topics"],
        "#topic-1": ["words", "by date", "1 effects"],
        "#map": ["map"],
        "#checks": ["fit"],
    }
    with opened(browser, speeches_page, "#methods", color_scheme="dark") as page:
        page.click("text=Copy")
        assert "latent Dirichlet allocation" in page.evaluate("getSelection().toString()")
        for address, charts in views.items():
            visit(page, address)
            assert page.locator("#view figure").count() == len(charts)
            for chart in charts:
                svg = saved(page, chart, "SVG")
                assert b"rgb(255, 255, 255)" in svg and b"rgb(27, 33, 42)" not in svg and len(svg_text(svg)) > 80
                assert len(saved(page, chart, "CSV")) > 5
        png = saved(page, "fit", "PNG")
        assert png.startswith(b"\x89PNG") and struct.unpack(">I", png[16:20]) == (2160,)


def test_printing_keeps_bars_and_overlaps_nothing(browser, speeches_page):
    with opened(browser, speeches_page, "#topic-5", color_scheme="dark") as page:
        assert len(re.findall(rb"/Type /Page\b", page.pdf())) > 2
        page.emulate_media(media="print")
        bar = page.locator("#printout .words .bar:not(.faint)").first
        expect(bar).to_have_css("print-color-adjust", "exact")
        expect(bar).to_have_css("background-color", "rgb(36, 87, 197)")
        assert bar.bounding_box()["width"] > 5 and page.locator("#printout .opened").count() == 8
        page.emulate_media(media="screen")
        expect(page.locator("#printout *")).to_have_count(0)

        visit(page, "#overview?flag=unstable")
        listed = sorted(numbers(page, ".family"))
        page.emulate_media(media="print")
        expect(page.locator("#printout .sheet")).to_have_count(len(listed))
        verdict = page.locator("#printout .verdict").bounding_box()
        for chart in (found.bounding_box() for found in page.locator("#printout .plot .main-svg").all()):
            assert chart["y"] + chart["height"] <= verdict["y"] or chart["y"] >= verdict["y"] + verdict["height"]
        assert not page.locator("main").is_visible() and not page.locator("button:visible").count()


def test_names_typed_in_the_page_come_back_through_names_tsv(browser, planted_model):
    shutil.copytree(planted_model, "m")
    for topic, name in ((0, "-"), (1, "both"), (3, "Both")):
        lda("name", "m", topic, name)
    lda("report", "m")
    shares = [row["share"] for row in lda_json("topics", "m")]
    with opened(browser, "m.html", "#topic-3") as page:
        assert sorted(numbers(page, "#topics")) == [1, 2, 4] and heading(page) == "Topic 1 + 3: both"
        assert texts(page, ".facts strong")[0] == f"{shares[1] + shares[3]:.1%}"
        page.fill("#name", "pair")
        visit(page, "#topic-4")
        page.fill("#name", "PAIR")
        assert "count them as one" in page.inner_text(".naming")
        page.fill("#name", f"  é; {MARKUP} ")
        assert heading(page) == f"Topic 4: é; {MARKUP}" and MARKUP in page.inner_text("#topics")
        page.reload()
        assert MARKUP in heading(page) and page.inner_text("#renamed").startswith("2 names changed")
        Path("m/names.tsv").write_bytes(downloaded(page, page.locator("#renamed button")))
    names = [row["name"] for row in lda_json("topics", "m")]
    assert [names[topic] for topic in (0, 1, 3, 4)] == ["-", "pair", "pair", f"é; {MARKUP}"]


def test_a_guided_topic_shows_its_seeds(browser):
    posts().to_csv("a.csv", index=False)
    seeds = write("seeds.yaml", "About 2: [s2w1, s2w2]")
    lda("train", "a.csv", "--seed-words", seeds, "--label-column", "label", "-n", 30, "-o", "m")
    lda("report", "m")
    with opened(browser, "m.html", "#topic-0") as page:
        assert heading(page) == "Topic 0: About 2" and texts(page, ".seeds") == ["Seed words: s2w1, s2w2."]
        assert set() < set(texts(page, ".words .label:has(.seed)")) <= {"s2w1 seed", "s2w2 seed"}
        visit(page, "#topic-2")
        assert texts(page, ".seeds") == ["This topic stands for a label."]


def test_users_text_stays_text(browser):
    rows = {
        "id": [MARKUP, "b", "c", "d"],
        MARKUP: [MARKUP, "=1+1\x01", MARKUP, "=1+1\x01"],
        "text": [f"😀 {MARKUP} {MARKUP} a", "<!-- <script> __proto__ a", "b @cmd a", "b a"],
    }
    pd.DataFrame(rows).to_csv("<i>.csv", index=False)
    lda("train", "<i>.csv", "--no-tokenize", "-k", 2, "-n", 5, "-o", "<i>")
    lda("name", "<i>", 0, MARKUP)
    lda("report", "<i>", "--by", MARKUP, "--on", MARKUP, "-o", "page.html")
    assert str(Path.cwd()) not in Path("page.html").read_text()
    with opened(browser, "page.html", **PHONE) as page:
        for address in (
            "#topic-0/map",
            "#effects",
            "#checks",
            "#methods",
            f"#search?find={MARKUP}",
            "#overview",
            "#topic-0",
        ):
            visit(page, address)
            assert page.locator("img, b, i, svg a").count() == 0 and fits(page)
            assert MARKUP[:14] in page.text_content("#view")
        assert "<b>" in svg_text(saved(page, MARKUP[-10:], "SVG"))
        assert "'=1+1\x01" in [row[MARKUP] for row in saved(page, MARKUP[-10:], "CSV")]


def test_the_page_of_curves_fits_a_phone(browser):
    lda("select", PLANTED / "corpus.txt", "-k", "2,5", "-n", 30, "--model", "lda,unigram", "--report", "curves.html")
    with opened(browser, "curves.html", **PHONE) as page:
        assert "Recommended: lda with 5 topics" in page.inner_text("header")
        assert page.locator("[data-name=perplexity] .scatterlayer .point").count() == 3
        assert texts(page, "th")[-1] == "Stability" and len(texts(page, "tr:has-text('★') td")) == 5
        assert all(cell.bounding_box()["x"] + cell.bounding_box()["width"] < 360 for cell in page.locator("th").all())
        assert [row["topics"] for row in saved(page, "stability", "CSV")] == ["1", "2", "5"]
