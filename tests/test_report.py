"""What goes into the report. The test_page files open it in a browser."""

import itertools
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import PLANTED, ROOT, guided_corpus, lda, lda_json, manifest, posts, subjects, write
from hypothesis import given
from hypothesis import strategies as st
from pages import page_data

import lda_cli
from lda_cli.corpus.recipe import Recipe
from lda_cli.report.spans import SpanFinder


def shown(data):
    return [entry for entries in data["passages"]["documents"] for entry in entries]


def marked(entry):
    """Each run of words, with its place in the mix."""
    marks = np.reshape(entry["marks"], (-1, 3))
    ends = marks[:, :2].sum(1).cumsum()
    return [(entry["text"][end - length : end], place) for end, (_, length, place) in zip(ends, marks, strict=True)]


def test_examples_are_distinct_and_have_evidence():
    rng = np.random.default_rng(0)
    spam = " ".join(f"s0w{word}" for word in rng.integers(20, size=90))
    copies = [spam] * 60 + [f"s1w1 {spam} s0w{word}" for word in range(20)]
    scraps = [f"s{subject}w{word}" for subject in range(3) for word in range(20)]
    write("a.txt", "\n".join([*copies, *scraps, subjects(200, range(3))]))
    lda("train", "a.txt", "-k", 3, "-n", 60, "--alpha", 0.001, "-o", "m")
    data = page_data("m")
    assert [len(entries) for entries in data["passages"]["documents"]] == [8, 8, 8]
    assert sum(spam in entry["text"] for entry in shown(data)) == 1
    assert min(entry["tokens"] for entry in shown(data)) == 40


def test_words_get_the_topic_that_made_them():
    write("a.txt", subjects(30, range(8), length=60, per_document=3))
    lda("train", "a.txt", "-k", 8, "-n", 100, "-o", "m")
    model = lda_cli.load("m")
    home = dict(zip(model.vocabulary, model.phi.argmax(1), strict=True))
    entries = shown(page_data("m"))
    agrees = [
        entry["mix"][place][0] == home[word]
        for entry in entries
        for run, place in marked(entry)
        for word in run.split()
    ]
    assert len(agrees) == 60 * len(entries) and np.mean(agrees) > 0.98
    assert max(len(entry["mix"]) for entry in entries) > 1
    for entry in entries:
        assert all(
            share == pytest.approx(model.theta[int(entry["id"]) - 1, topic], abs=6e-4) for topic, share in entry["mix"]
        )


@pytest.mark.parametrize(
    ("recipe", "vocabulary", "text", "found"),
    [
        ({}, ["cat", "Dog"], "cat, cat dog Dog", ["cat", "Dog"]),
        (
            {"tokenize": True, "stopwords": ["the", "s"]},
            ["cat", "dog"],
            "“The CAT's” dog-cat catalog",
            ["CAT's", "dog", "cat"],
        ),
        (
            {"tokenize": True},
            ["grosse", "strasse", "οδος"],
            "Große-Straße, ΟΔΟΣ 😀Straße",
            ["Große", "Straße", "ΟΔΟΣ", "Straße"],
        ),
        ({"tokenize": True, "languages": ["tr"]}, ["ırmak"], "Irmak'ta irmak", ["Irmak'ta"]),
        ({"tokenize": True, "stem": "en", "forms": {"run": "running"}}, ["running"], "Runs run rune", ["Runs", "run"]),
        (
            {"tokenize": True, "phrases": [[["new", "york"]]]},
            ["new_york", "york"],
            "New York; new, York",
            ["New York", "York"],
        ),
        ({"tokenize": True, "stopwords": ["on"], "seed_phrases": ["on hold"]}, ["on_hold"], "on on hold", ["on hold"]),
        ({"tokenize": True, "segmenter": "pairs"}, ["经济", "济发", "发展"], "的经济发展。", ["经济", "发", "展"]),
    ],
)
def test_words_are_found_where_they_stand(recipe, vocabulary, text, found):
    assert [text[start:end] for start, end, _ in SpanFinder(Recipe(**recipe), vocabulary).spans(text)] == found


@given(st.text("abAB ß'-.,_<&;İﬁ\u0301\u00ad经济😀", max_size=40), st.booleans())
def test_spans_are_in_order_and_inside_the_text(text, tokenize):
    text = " ".join(text.split())
    recipe = Recipe(tokenize=tokenize, phrases=[[["a", "b"]]], segmenter="pairs")
    spans = SpanFinder(recipe, ["a", "b", "ss", "ab", "a_b", "fi", "经济", "济经"]).spans(text)
    bounds = [0, *(bound for start, end, _ in spans for bound in (start, end)), len(text)]
    assert bounds == sorted(bounds) and all(start < end for start, end, _ in spans)


def test_long_texts_are_cut_to_the_size_that_is_stated(monkeypatch):
    write("a.txt", subjects(12, range(2), length=2500) + subjects(4, range(2), length=100, per_document=1))
    lda("train", "a.txt", "-k", 2, "-n", 20, "-o", "m")

    def size_and_longest():
        data = page_data("m")
        assert all(entry["isCut"] == (entry["tokens"] > 100) == entry["text"].endswith("…") for entry in shown(data))
        return data["passages"]["characters"], max(len(entry["text"]) for entry in shown(data))

    assert size_and_longest() == (10_000, pytest.approx(10_000, abs=8))
    monkeypatch.setattr("lda_cli.report.model_page.PAGE_BYTES", 0)
    monkeypatch.setattr("lda_cli.report.model_page.LEAST_ROOM", 30_000)
    size, longest = size_and_longest()
    assert size < 3000 and longest == pytest.approx(size, abs=8)


def test_no_text_leaves_out_texts_and_rare_words_and_needs_no_corpus():
    lines = subjects(400, range(2), length=200, per_document=1).splitlines()
    write("a.txt", "\n".join([f"{lines[0]} {lines[0]} 555-0199", *lines[1:], "x x x y y 555-0199"]))
    lda("train", "a.txt", "--model", "mixture", "-k", 3, "-o", "m")
    assert all(part in lda("report", "m", "-o", "-").stdout for part in (lines[0], "555-0199"))
    Path("a.txt").unlink()
    result = lda("report", "m", "--no-text", "-o", "page.html", "-q")
    assert not result.stderr and "555-0199" not in Path("page.html").read_text()
    entries = shown(page_data("m", "--no-text"))
    assert len(entries) >= 16 and not any("text" in entry for entry in entries)


def test_word_figures_leave_out_smoothing():
    write("a.txt", subjects(60, range(6), length=8, per_document=1) + "s0w1 s0w2 s0w3 s0w4 rare rare rare\n")
    lda("train", "a.txt", "--model", "mixture", "-k", 6, "--beta", 0.5, "--samples", 1, "-o", "m")
    data = page_data("m")
    assert [entry[1:3] for topic in data["topics"] for entry in topic["words"] if entry[0] == "rare"] == [[3, 3]]
    (entry,) = (entry for entry in data["index"]["entries"] if entry[0] == "rare")
    assert entry[1:3] == [3, 1] and entry[4:] == [3]


def test_gibberish_is_flagged_although_it_is_the_most_coherent():
    rng = np.random.default_rng(0)
    gibberish = [" ".join(f"x{word}" for word in rng.integers(12, size=700)) for _ in range(2)]
    write("a.txt", subjects(400, range(3)) + "\n".join(gibberish))
    lda("train", "a.txt", "-k", 4, "-o", "m")
    topics = sorted(page_data("m")["topics"], key=lambda topic: -topic["coherence"])
    assert topics[0]["defaultName"].startswith("x") and topics[0]["holders"] <= 2
    assert [topic["flags"] for topic in topics] == [["few documents"], [], [], []]


def test_twins_are_flagged_and_listed_first():
    shared = subjects(200, [0], length=28).splitlines()
    own = subjects(200, [1, 2], length=12, per_document=1).splitlines()
    write("a.txt", subjects(200, [3, 4], per_document=1) + "\n".join(map(" ".join, zip(shared, own, strict=True))))
    lda("train", "a.txt", "--model", "mixture", "-k", 4, "-o", "many")
    data = page_data("many")
    phi = lda_cli.load("many").phi
    cosines = np.triu(phi.T @ phi / np.outer(*[np.linalg.norm(phi, axis=0)] * 2), 1)
    assert data["pairs"][0] == [*np.unravel_index(cosines.argmax(), cosines.shape), round(cosines.max(), 2)]
    assert 0.8 < cosines.max() < 0.88
    assert data["pairs"][0][:2] == [number for number, topic in enumerate(data["topics"]) if "twin" in topic["flags"]]


def test_only_an_unsteady_topic_is_called_incoherent(planted_model):
    from lda_cli.report.quality import Quality

    model = lda_cli.load(planted_model)
    coherence = np.array([0.3, 0.3, 0.3, -0.1, -0.1])
    model.trained = model.history._replace(coherence=coherence, stability=np.array([0.9, 0.6, 0.9, 0.9, 0.3]))
    quality = Quality(model, model.subjects(), model.topics)
    assert [quality.of(topic, [])["flags"] for topic in range(5)] == [
        [],
        ["unstable"],
        [],
        [],
        ["unstable", "incoherent"],
    ]


def test_like_topics_share_a_family():
    rng = np.random.default_rng(0)
    lines = [
        " ".join(
            f"f{subject % 4}w{rng.integers(30)}" if rng.random() < 0.3 else f"s{subject}w{rng.integers(10)}"
            for _ in range(40)
        )
        for subject in rng.integers(12, size=600)
    ]
    lda("train", write("a.txt", "\n".join(lines)), "--model", "mixture", "-k", 12, "-o", "m")
    data = page_data("m")
    field = [int(topic["defaultName"][1:].partition("w")[0]) % 4 for topic in data["topics"]]
    assert sorted([field[topic] for topic in family["topics"]] for family in data["families"]) == [
        [n] * 3 for n in range(4)
    ]


def test_which_columns_are_drawn_as_lines():
    axes = {
        "year": ("number", ["1999", "2003", "2024"]),
        "age": ("number", ["7", "18", "64.5"]),
        "age:3bins": ("ordered", None),
        "area": ("unordered", ["10115", "20095", "80331"]),
        "income": ("number", ["1000", "5000", "25000"]),
        "week": ("date", ["2020-W52", "2020-W53", "2021-W01"]),
        "town": ("unordered", ["007", "12", "345"]),
        "Postcode": ("unordered", ["2000", "2010", "2026"]),
        "once": ("ordered", ["2023", "2023", "2023"]),
        "name": ("unordered", ["a", "b", "1"]),
        "day": ("date", ["2020-12-31", "2021-01-04", "2021-06-30"]),
        "day:week": ("date", None),
    }
    columns = {name: values * 4 for name, (_, values) in axes.items() if values}
    pd.DataFrame({**columns, "text": subjects(12, range(2)).splitlines()}).to_csv("a.csv", index=False)
    lda("train", "a.csv", "-k", 2, "-n", 5, "-o", "m")
    found = {by: page_data("m", "--by", by, "--no-text")["trend"] for by in axes}
    assert {by: trend["axis"] for by, trend in found.items()} == {by: axis for by, (axis, _) in axes.items()}
    assert found["day:week"]["places"] == ["2020-12-28", "2021-01-04", "2021-06-28"]


def test_effects_follow_the_covariates_unless_told_otherwise():
    posts().to_csv("posts.csv", index=False)
    lda("train", "posts.csv", "-k", 5, "-n", 30, "--covariates", "side", "-o", "m")
    (term,) = page_data("m")["effects"]["terms"]
    assert term["estimate"] == [row["estimate"] for row in lda_json("effects", "m", "--on", "side")]
    assert (term["name"], term["comparison"]) == ("side=b", "against a")
    assert [term["name"] for term in page_data("m", "--on", "age")["effects"]["terms"]] == ["age"]
    assert page_data("m", "--on", "none")["effects"] is None
    Path("posts.csv").unlink()
    assert "no effects" in lda("report", "m").stderr
    assert "no longer here" in lda("report", "m", "--on", "side", code=3).stderr


def test_the_methods_follow_the_settings():
    Path("private").mkdir()
    cleaning = "--stopwords", write("private/stop.txt", "s4w0").resolve(), "--min-df", 2, "--max-df", 0.9
    lda("train", *guided_corpus(), *cleaning, "-n", 30, "--starts", 4, "--beta", 0.02, "--seed", 7, "-o", "m")
    lda("name", "m", 0, "-")
    methods = page_data("m", "--by", "side", "--cluster", "subject")["methods"]
    record = manifest("m")
    expected = (
        "the stop words in stop.txt, words found in fewer than 2 documents and",
        "words found in more than 90% of the documents",
        f"300 documents, {record['tokens']:,} tokens and {record['words']} distinct words",
        f"with {record['topics']} topics, using {record['program']} (random seed 7)",
        "consensus of 4 short chains, and ran for 30 sweeps",
        "beta, was held fixed (0.02)",
        "Seed words guided 2 topics",
        "column “label”",
        "depended on side (categorical), age (linear) and the interaction side × age.",
        "discarded 1 topic.",
        "dispersion, clustered by subject",
        "(CR2)",
    )
    assert [part for part in expected if part not in methods["text"]] == [] and "private" not in methods["text"]
    assert [entry.partition(",")[0] for entry in methods["references"]] == ["Blei", "Griffiths", "Mimno", "Ramage"]


@pytest.mark.parametrize(
    ("model", "says", "never"),
    [
        ("plsa -k 2", "expectation", "Gibbs"),
        ("unigram", "prior beta", "alpha"),
        ("lda -k 2 --starts 1 --exact", "Gibbs", "batches"),
    ],
)
def test_the_methods_claim_only_what_was_done(model, says, never):
    lda("train", PLANTED / "corpus.txt", "--model", *model.split(), *["-n", 9] * (model != "unigram"), "-o", "m")
    text = page_data("m")["methods"]["text"]
    assert says in text and not any(word in text for word in (never, "consensus", "removed", "stability"))


def test_a_model_of_the_first_release_has_a_report():
    shutil.copytree(ROOT / "tests/format_1/model", "m")
    data = page_data("m", "--corpus", ROOT / "tests/format_1/corpus.txt")
    assert "using lda-cli 1.0.0" in data["methods"]["text"]
    assert [topic["stability"] for topic in data["topics"]] == [None] * 3
    words = set(itertools.chain.from_iterable(run.lower().split() for entry in shown(data) for run, _ in marked(entry)))
    assert words and words <= set(lda_cli.load("m").vocabulary)


def test_documents_without_a_group_are_counted():
    posts(30).to_csv("a.csv", index=False)
    lda("train", "a.csv", "-k", 2, "-n", 5, "-o", "m")
    data = page_data("m", "--by", "label", "--on", "label")
    assert data["trend"]["leftOut"] == 20
    assert "leave out 20 with" in data["methods"]["text"] and "We compared 10 documents" in data["methods"]["text"]
