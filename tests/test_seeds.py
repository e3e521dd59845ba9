"""--seed-words."""

from pathlib import Path

import numpy as np
import pytest
from helpers import SAMPLES, lda, lda_json, manifest, posts, results, subjects, write
from hypothesis import given
from hypothesis import strategies as st

import lda_cli
from lda_cli.models import seed_boost
from lda_cli.run.request import Request
from lda_cli.runtime.threads import Team

SEEDS = {"third": ["s3w0"], "first": ["s1w0", "s1w1"], "second": ["s2w0"], "zeroth": ["s0w5"]}
COMPLAINTS = [
    "I was put on hold, and the Flights were delayed.",
    "Hold my bag. Customer service lost the bags!",
    "The customer. Service was delaying my late flight",
]


def tokens(texts, seeds, **options):
    corpus = Request.of(texts, {"seed_words": seeds, **options}).read().corpus
    documents = [block.part(n, n + 1).words for block in corpus.blocks for n in range(block.n_documents)]
    return [[corpus.vocabulary[word] for word in words] for words in documents], corpus


@pytest.mark.parametrize("options", [{}, {"starts": 1}, {"topics": 4}, {"topics": 280, "starts": 2}])
def test_each_entry_guides_and_names_its_topic(options):
    frame = posts()
    model = lda_cli.train(frame, seed_words=SEEDS, iterations=30, **options)
    assert model.n_topics == options.get("topics", 5) and model.names[:4] == list(SEEDS)
    for theta in (model.theta, model.infer(frame)):
        assert (np.array([3, 1, 2, 0])[theta[:, :4].argmax(1)] == frame.subject).mean() > 0.9
    assert model.topics.counts.sum() / model.topics.samples == pytest.approx(model.record.tokens)  # and no boost


def compute_boost(documents, seed_words, n_free, seed):
    corpus = Request(documents).read().corpus
    seeded_words = [np.array([corpus.vocabulary.index(word)]) for word in seed_words]
    return seed_boost.seed_boost(corpus, seeded_words, n_free, seed, Team(1))


@pytest.mark.parametrize("sample_tokens", [1e6, 3000])
def test_the_boost_does_not_depend_on_the_order_of_the_rows(monkeypatch, sample_tokens):
    monkeypatch.setattr(seed_boost, "SAMPLE_TOKENS", sample_tokens)
    texts = subjects(200, range(8)).splitlines()
    assert np.array_equal(*(compute_boost(rows, ["s0w0", "s1w0"], 3, seed=0) for rows in (texts, texts[::-1])))


def test_the_boost_changes_with_the_seed_but_only_a_little():
    seed_words = ["war", "tax", "treaty", "children", "navy"]
    first, *others = (compute_boost(SAMPLES / "sotu.tsv", seed_words, 2, seed) for seed in range(3))
    assert all(0 < np.abs(other - first).sum() / first.sum() < 0.05 for other in others)


def test_seeds_are_cleaned_as_the_text_is():
    seeds = {"phone": ["On Hold", "customer service"], "late": ["DELAY*", "late flights"], "bags": ["bag"]}
    found, corpus = tokens(COMPLAINTS, seeds, tokenize=True, stopwords="en", stem="en")
    assert found == [
        ["put", "on_hold", "flights", "delayed"],
        ["hold", "bag", "customer_service", "lost", "bag"],
        ["customer", "service", "delayed", "late_flights"],
    ]
    assert corpus.seeded == {
        "phone": ["on_hold", "customer_service"],
        "late": ["delayed", "late_flights"],
        "bags": ["bag"],
    }
    model = lda_cli.train(COMPLAINTS, seed_words=seeds, tokenize=True, stopwords="en", stem="en", iterations=2)
    (part,) = model.read(["on hold for late flight"])
    assert [model.vocabulary[word] for word in part.block.words] == ["on_hold", "late_flights"]


@given(st.lists(st.lists(st.sampled_from(["a", "b", "ca", "cb"]), max_size=8), max_size=5))
def test_phrases_join_only_within_a_document_and_lose_no_word(documents):
    documents = [*documents, ["a", "b", "ca", "b", "a"]]
    found, _ = tokens(list(map(" ".join, documents)), {"x": ["b a", "a b c*"]})
    expected = [" ".join(words).replace("ca", "C").replace("cb", "D") for words in documents]
    expected = [text.replace("a b C", "X").replace("a b D", "X").replace("b a", "b_a") for text in expected]
    assert found == [text.replace("X", "a_b_c*").replace("C", "ca").replace("D", "cb").split() for text in expected]


def test_seeds_survive_pruning_and_reach_into_collocations():
    texts = ["all ice hockey rink", "all Nut"] * 12 + ["all rare", "all other"]
    _, corpus = tokens(
        texts, {"a": ["rare", "all"], "b": ["hockey", "nut"]}, min_df=3, max_df=0.9, max_words=1, phrases=True
    )
    assert corpus.seeded["a"][0] == "rare" and "other" not in corpus.vocabulary
    assert any("ice_hockey" in word for word in corpus.seeded["b"]) and any(
        "Nut" in word for word in corpus.seeded["b"]
    )


def test_a_seed_file_as_people_write_it():
    write("corpus.txt", subjects(30, range(2)))
    spellings = ["a: [s0w1, s0w2]\nno: [s1w1]\n", "\ufeff# mine\r\na: S0W1; s0w2,\r\n\r\n'no':\r\n  - s1w1\r\n"]
    for number, text in enumerate(spellings):
        lda("train", "corpus.txt", "--seed-words", write("s.yaml", text), "-n", 3, "-o", f"m{number}")
    lda_cli.train("corpus.txt", seed_words={"a": {"s0w2", "s0w1"}, "no": "s1w1"}, iterations=3, output="m2")
    lda("train", "-c", "m2/config.yaml", "-o", "m3")
    lda("train", "corpus.txt", "--seed-words", "s.yaml", "-n", 3)
    assert results("m0") == results("m1") == results("m2") == results("m3") == results("corpus-lda-seeded")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: [s0w1]\nb: [fig, the]", "line 2: no seed of 'b' is in the corpus: 'fig', 'the' (a stop word)"),
        ("a: s0w1 s0w2 s1w3 s0w4", "Put commas"),
        ("a: [s0w1]\nA: [s0w2]", "line 2: the name 'A' is repeated"),
        ("a:\nb: [s0w1]", "line 1: 'a' has no seeds"),
        ("- s0w1\n- s0w2", "line 1: expected lines"),
        ("a: [[s0w1]]", "line 1: expected lines"),
        ("", "expected lines"),
        ("a: s0w1, #fail, s0w2", "line 1: YAML needs quotes"),
        ("a: [s0w1", "not valid YAML"),
        ("a: [s0w1]\nb: [s0w2]\nc: [s0w3]", "at least the 3"),
    ],
)
def test_bad_seeds_stop_the_run(text, cause):
    command = "train", write("corpus.txt", subjects(9, range(2))), "--stopwords", "en", "-k", 2, "-o", "m"
    assert cause in lda(*command, "--seed-words", write("s.yaml", text), code=2).stderr
    assert not Path("m").exists()


def test_update_follows_the_seeds():
    command = (
        "train",
        write("corpus.txt", subjects(60, range(4))),
        "--seed-words",
        "s.yaml",
        "-n",
        10,
        "-o",
        "m",
        "--update",
    )
    write("s.yaml", "a: [s0w1, nothing]\nb: [s1w1]")
    assert "line 1: these seeds of 'a' matched nothing: 'nothing'" in lda(*command).stderr
    assert lda_json(*command)["up_to_date"]
    write("s.yaml", "a: [s0w1]\nb: [s1w1, s1w2]")
    lda(*command)
    assert manifest("m")["parent"]
    write("s.yaml", "c: [s2w1]\nb: [s1w1]\na: [s0w1]")
    assert "starts afresh" in lda(*command).stderr
    assert [row["name"] for row in lda_json("topics", "m")][:3] == ["c", "b", "a"] and manifest("m")["topics"] == 4
    write("s.yaml", "b: [s1w1]")
    lda(*command[:2], *command[4:])
    assert manifest("m")["guided"] == ["b"]
    write("s.yaml", "a: [s0w1]")
    assert "other seeded" in lda(*command[:4], "--init-from", "m", "-o", "n", code=2).stderr
    assert "means nothing" in lda(*command[:4], "--model", "mixture", code=2).stderr
