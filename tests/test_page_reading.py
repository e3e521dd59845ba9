"""Finding one's way around the report, in a real browser."""

import re
import shutil

import pytest
from helpers import PLANTED, lda, lda_json, write
from pages import (
    PHONE,
    address_of,
    fits,
    follow,
    heading,
    moving,
    needs_browser,
    numbers,
    opened,
    page_data,
    texts,
    visit,
)
from playwright.sync_api import expect

import lda_cli

pytestmark = needs_browser


def test_the_opening_view_has_every_topic_and_filters_by_flag(browser, speeches, speeches_page):
    rows = lda_json("topics", speeches)
    with opened(browser, speeches_page) as page:
        assert page.locator(".family").count() > 2 and sorted(numbers(page, ".family")) == list(range(20))
        for row in rows:
            shown = page.inner_text(f".family [data-topic='{row['topic']}']")
            assert row["name"] in shown and float(shown.split()[-1]) == pytest.approx(row["stability"], abs=0.006)
            assert float(re.search(r"([\d.]+)%", shown)[1]) == pytest.approx(100 * row["share"], abs=0.06)
        assert {"Topic", "Token", "Coherence", "Stability", "Perplexity"} <= set(texts(page, ".glossary dt"))

        unstable = [row["topic"] for row in rows if round(row["stability"], 2) < 0.7]
        follow(page, ".chip:has-text('unstable')")
        assert sorted(numbers(page, ".family")) == unstable != []
        follow(page, ".family .topic")
        assert sorted(numbers(page, "#topics")) == unstable and "Another run" in texts(page, ".notice")[0]
        follow(page, "#tab-checks")
        assert f"unstable: {len(unstable)} topic" in page.inner_text("#view")
        likeness = list(map(float, texts(page, ".pair .value")))
        assert len(likeness) == 15 and likeness == sorted(likeness, reverse=True)


def test_the_address_and_the_page_agree(browser, speeches_page):
    with opened(browser, speeches_page, "#topic-9") as page:
        assert heading(page).startswith("Topic 9:")
        visit(page, "#topic-16")
        assert heading(page).startswith("Topic 16:") and numbers(page, "#topics [aria-current=true]") == [16]
        follow(page, "#tab-map")
        assert address_of(page) == "#topic-16/map" and "Topic 16:" in page.inner_text("#chosen")
        for go, title in ((page.go_back, "Topic 16:"), (page.go_back, "Topic 9:"), (page.go_forward, "Topic 16:")):
            with moving(page):
                go()
            assert heading(page).startswith(title) and page.title().startswith(title)
        visit(page, "#topic-99")
        assert texts(page, ".notice") == ["This page has no topic 99."]
        visit(page, "#constructor?flag=%&find=%E0")
        assert page.locator(".family .topic").count() == 20


def test_a_topic_has_the_words_and_passages_of_the_model(browser, speeches, speeches_page):
    model = lda_cli.load(speeches)
    entry = max(page_data(speeches)["passages"]["documents"][3], key=lambda entry: len(entry["text"]))
    with opened(browser, speeches_page, "#topic-3") as page:
        assert (
            texts(page, ".words .label") == lda_json("topics", speeches, "--top", 15, "--rank", "relevance")[3]["words"]
        )
        page.fill("#relevance", "1")
        assert texts(page, ".words .label") == model.top_words(15, rank="probability")[3]
        word = model.vocabulary.index(model.top_words(1)[3][0])
        uses = model.topics.counts[word] / model.topics.samples
        assert list(map(int, texts(page, ".words .value")[0].split(" of "))) == pytest.approx(
            [uses[3], uses.sum()], abs=0.6
        )

        passage = page.locator(".passage", has_text=f"id: {entry['id']} ")
        assert re.search(r"date: \d{4}-.* · president: \w", passage.inner_text()) and len(entry["text"]) > 400
        assert passage.inner_text().endswith("…")
        passage.locator(".preview").click()
        expect(passage.locator(".opened .text")).to_have_text(entry["text"])
        assert list(map(int, passage.locator(".legend .number").all_inner_texts())) == [
            topic for topic, _ in entry["mix"]
        ]
        assert passage.locator(".opened .text mark").count() == len(entry["marks"]) // 3


def test_search_matches_whole_words_and_counts_truly(browser, speeches, speeches_page):
    model = lda_cli.load(speeches)
    uses = dict(zip(model.vocabulary, model.topics.counts / model.topics.samples, strict=True))
    with opened(browser, speeches_page) as page:

        def found(query):
            page.fill("#query", query)
            return numbers(page, ".hits")

        expected = (uses["united_states"] >= 0.5).sum()
        for query in ("united states", "“United  States”,", "UNITED_STATES"):
            hits = found(query)
            assert hits[0] == uses["united_states"].argmax() and len(hits) == expected > 5
            assert page.inner_text("#found") == f"Found in {expected} of 20 topics."
        assert set(found("states")) >= set(hits)
        assert "southern" in uses and found("the") == [] and "stop word" in page.inner_text("#view")
        assert found("tarif") == [] and "tariff" in texts(page, ".offers a")
        assert set(found("tariff of navy")) == set(found("tariff")) & set(found("navy"))
        assert found("the united states") == hits and "no such phrase. “united states” is in" in page.inner_text(
            "#found"
        )
        found("navy")
        with moving(page):
            page.press("#query", "Enter")
        assert heading(page).startswith(f"Topic {uses['navy'].argmax()}:")
        for title in ("Topics with “navy”", "The corpus in topics"):  # typing made one step of history
            with moving(page):
                page.go_back()
            assert heading(page) == title


def test_other_forms_of_a_word_are_offered(browser):
    write("a.txt", "The country taxed a café. Running countries tax cafés, and the country is running.\n" * 5)
    lda("train", "a.txt", "--tokenize", "--stem", "en", "-k", 2, "-n", 5, "-o", "m")
    lda("report", "m")
    with opened(browser, "m.html") as page:
        for query, offer in (("countries", "country"), ("runs", "running"), ("cafe", "café")):
            page.fill("#query", query)
            assert texts(page, ".offers a")[0] == offer and "one spelling" in page.inner_text("#view")


def test_back_finds_the_place_again(browser, speeches_page):
    with opened(browser, speeches_page, "#topic-9") as page:
        page.locator(".passage summary").nth(6).click()
        link = page.locator(".opened .legend a").last
        link.scroll_into_view_if_needed()
        top, target = page.evaluate("scrollY"), link.get_attribute("href")
        follow(page, ".opened .legend a >> nth=-1")
        assert page.evaluate("scrollY") == 0 < top
        with moving(page):
            page.go_back()
        assert page.evaluate("[scrollY, document.activeElement.getAttribute('href')]") == [top, target]
        assert page.locator(".passage[open]").count() == 1


def test_a_short_index_says_what_it_leaves_out(browser, speeches, monkeypatch):
    monkeypatch.setattr("lda_cli.report.words.INDEX_CELLS", 300)
    lda("report", speeches, "--no-text", "-o", "page.html")
    model = lda_cli.load(speeches)
    uses = model.topics.counts[model.vocabulary.index("congress")] / model.topics.samples
    with opened(browser, "page.html", "#search?find=congress") as page:
        least = int(re.search(r"fewer than (\d+) uses", page.inner_text("#view"))[1])
        assert len(numbers(page, ".hits")) == (uses + 0.5 >= least).sum() < (uses >= 0.5).sum()
        assert page.inner_text("#found") == f"Found in {(uses >= 0.5).sum()} of 20 topics."
        follow(page, ".hits a")
        page.click(".passage summary")
        expect(page.locator(".opened .legend")).to_be_visible()
        assert page.locator(".text").count() == 0 and "without their text" in page.inner_text("#view")


def test_the_keyboard_reaches_everything(browser, speeches_page):
    with opened(browser, speeches_page, "#topic-3") as page:
        page.select_option("#order", "number")
        follow(page, "#topics [data-topic='2']")
        page.keyboard.press("ArrowDown")
        page.keyboard.press("ArrowDown")
        assert heading(page).startswith("Topic 4:") and address_of(page) == "#topic-4"
        page.evaluate("addEventListener('focusin', (event) => event.target.setAttribute('data-reached', ''))")
        controls = "#view :is(a, button, input, select, summary):visible"
        for _ in range(page.locator(controls).count()):
            page.keyboard.press("Tab")
        assert page.locator(controls).count() == page.locator("#view [data-reached]").count() > 30

        page.keyboard.press("/")
        page.keyboard.type("navy")
        page.keyboard.press("ArrowDown")
        best = numbers(page, ".hits")[0]
        with moving(page):
            page.keyboard.press("Enter")
        assert heading(page).startswith(f"Topic {best}:") and page.evaluate("document.activeElement.id") == "view"

        follow(page, "#tab-map")
        page.focus("#map-plot")
        seen = set()
        for key in ("ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown"):
            page.keyboard.press(key)
            seen.add(address_of(page))
        last = address_of(page)
        with moving(page):
            page.keyboard.press("Enter")
        assert len(seen) > 1 and last == f"{address_of(page)}/map"


def test_a_large_map_has_labels_and_zoom_and_stays_in_view(browser, speeches):
    lda("train", lda_cli.load(speeches).corpus_paths[0], "-k", 200, "-n", 19, "-o", "m")
    lda("report", "m", "--no-text")
    with opened(browser, "m.html", "#map") as page:

        def span():
            low, high = page.evaluate("document.getElementById('map-plot').layout.xaxis.range")
            return high - low

        boxes = page.eval_on_selector_all(
            "#map-plot .textpoint text", "(all) => all.map((text) => text.getBoundingClientRect())"
        )
        assert sum(box["width"] > 0 for box in boxes) > 80
        whole = span()
        page.locator("#map-plot .point").nth(7).click(force=True)
        page.wait_for_url("**#topic-7/map")
        expect(page.locator("#chosen h2")).to_contain_text("Topic 7:")
        expect(page.locator("#map-plot")).to_be_in_viewport(ratio=1)
        page.click("#zoom-in")
        page.press("#map-plot", "+")
        assert span() == pytest.approx(whole / 1.6**2)
        follow(page, "#chosen .topic")
        assert span() == pytest.approx(whole / 1.6**2)
        page.click("#zoom-none")
        assert span() == pytest.approx(whole)


def test_the_theme_follows_the_system_and_then_the_reader(browser, speeches_page):
    with opened(browser, speeches_page, "#topic-1", color_scheme="dark") as page:

        def brightness():
            text = page.evaluate("getComputedStyle(document.body).backgroundColor")
            chart = page.evaluate("document.querySelector('#view .plot').layout.paper_bgcolor")
            return int(re.search(r"\d+", text)[0]), int(chart[1:3], 16)

        assert max(brightness()) < 50
        page.click("#theme")
        assert min(brightness()) > 200


@pytest.mark.parametrize("options", ["-k 500 -n 3", "--model plsa -k 2", "--model mixture -k 40", "--model unigram"])
def test_every_view_of_every_model_fits_a_phone(browser, options):
    lda("train", PLANTED / "corpus.txt", *options.split(), "-o", "m")
    lda("report", "m")
    with opened(browser, "m.html", **PHONE) as page:
        assert page.locator(".family .topic").count() == len(lda_json("topics", "m"))
        for view in ("map", "checks", "methods", "topic"):
            follow(page, f"#tab-{view}")
            assert fits(page) and not re.search("NaN|undefined|null|false", page.inner_text("#view"))
        word = texts(page, ".words .label")[-1]
        with moving(page):
            page.locator(".words a").last.tap()
        assert heading(page) == f"Topics with “{word}”"
        expect(page.locator(".hits a").first).to_be_in_viewport()
        if "-k 40" in options:
            visit(page, "#overview?flag=unused")
            follow(page, ".family .topic")
            assert "No text belongs" in page.inner_text("#view") and not page.locator(".words").count()


def test_a_retrained_model_shows_its_drift(browser, planted_model):
    shutil.copytree(planted_model, "first")
    lda("train", PLANTED / "corpus.txt", "--init-from", "first", "-n", 20, "-o", "m")
    lda("report", "m")
    drift = lda_cli.load("m").record.drift
    with opened(browser, "m.html", "#checks") as page:
        assert numbers(page, ".moved") == sorted(range(5), key=lambda topic: -drift[topic])
        assert "burn-in" in page.text_content("#view .plot")
