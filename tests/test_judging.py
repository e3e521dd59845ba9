"""infer, evaluate, compare and topics."""

import io
import itertools
from pathlib import Path

import numpy as np
import pytest
from helpers import lda, lda_json, subjects, table, write
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import gammaln

import lda_cli
from lda_cli.analysis.coherence import coherence
from lda_cli.analysis.heldout import held_out
from lda_cli.models.lda.learner import Lda
from lda_cli.models.priors import DocumentPrior, WordPrior
from lda_cli.models.topics import Topics
from lda_cli.runtime.arrays import Block, offsets_of
from lda_cli.runtime.threads import Team

ALPHA = np.array([0.4, 0.9, 0.6])
COUNTS = np.float32([[9, 1, 3], [1, 7, 3], [2, 2, 8]])
TINY = Topics("lda", list("abc"), COUNTS, 1, DocumentPrior(ALPHA, 3), WordPrior([0.5], 3), ALPHA / ALPHA.sum(), ALPHA)


def block_of(*documents):
    return Block(
        np.array([w for document in documents for w in document], np.int32), offsets_of(list(map(len, documents)))
    )


def enumerate_topics(words):
    """For each assignment of topics: p(words, z), and its topic counts."""
    states = np.array(list(itertools.product(range(3), repeat=len(words))))
    counts = np.array([np.bincount(state, minlength=3) for state in states])
    prior = (gammaln(counts + ALPHA) - gammaln(ALPHA)).sum(1) + gammaln(ALPHA.sum()) - gammaln(ALPHA.sum() + len(words))
    return np.exp(prior) * TINY.phi()[words, states].prod(1), counts


@pytest.mark.parametrize(("iterations", "tolerance"), [(None, 0.08), (50_000, 0.004)])
def test_inference_approaches_the_exact_posterior_mean(iterations, tolerance):
    words = [0, 0, 1, 2, 2]
    joint, counts = enumerate_topics(words)
    exact = (joint @ counts / joint.sum() + ALPHA) / (len(words) + ALPHA.sum())
    assert np.allclose(Lda.infer(TINY, block_of(words), 0, iterations)[0], exact, atol=tolerance)


@pytest.mark.parametrize(("words", "resample", "tolerance"), [([0, 1], False, 0.003), ([0, 1, 0, 2, 1], True, 0.015)])
def test_left_to_right_matches_enumeration(words, resample, tolerance):
    score = held_out(TINY, [block_of(words)], Team(), 0, "left-to-right", 50_000, resample)
    assert score.log_likelihood == pytest.approx(np.log(enumerate_topics(words)[0].sum()), abs=tolerance)


@given(
    st.lists(st.lists(st.integers(0, 7), max_size=30), min_size=1, max_size=8),
    st.sampled_from([0, 2, 10]),
    st.sampled_from([1, 400]),
)
def test_coherence_matches_a_plain_count(documents, window, stretch):
    documents = [document * stretch for document in documents] + [[0, 1, 2], [7]]
    sizes = [min(window or len(document), len(document)) for document in documents]
    windows = [
        set(d[i : i + size]) for d, size in zip(documents, sizes, strict=True) if d for i in range(len(d) - size + 1)
    ]

    def chance(*words):
        return np.mean([seen >= set(words) for seen in windows])

    pairs = [(chance(a, b) + 1e-12, chance(a), chance(b)) for a, b in ((0, 2), (1, 2), (1, 0))]
    found = coherence(np.array([[2, 0, 1]]), 8, [block_of(*documents)], Team(), window)
    assert found.npmi[0] == pytest.approx(np.mean([np.log(both / a / b) / -np.log(both) for both, a, b in pairs]))
    assert found.umass[0] == pytest.approx(np.mean([np.log(both / higher) for both, _, higher in pairs]))


def test_absent_top_words_have_a_defined_score(planted_model):
    word = lda_cli.load(planted_model).vocabulary[0]
    scores = lda_json("evaluate", planted_model, write("test.txt", f"{word} {word}\n"))
    assert scores["coherence"] == -1 and np.isfinite(scores["umass"])
    assert "lower is better" in lda("evaluate", planted_model, "test.txt").stdout
    lda("evaluate", planted_model, write("test.txt", "nothing known\n"), code=3)


def test_distinct_topics_are_exclusive_and_diverse():
    lda("train", write("corpus.txt", subjects(200, range(3))), "-k", 3, "-n", 100, "-o", "m")
    scores = lda_json("evaluate", "m", "corpus.txt")
    assert scores["diversity"] == 1 and scores["exclusivity"] > 0.98 and scores["coherence"] > 0.3


def test_unknown_words_are_counted_warned_of_and_gated(planted_model):
    model = lda_cli.load(planted_model)
    write("new.txt", f"{model.vocabulary[0]} strange\nall new here\n")
    result = lda("infer", planted_model, "new.txt", "--counts")
    rows = table(io.StringIO(result.stdout))
    assert rows[["known", "unknown"]].to_numpy().tolist() == [[1, 1], [0, 3]]
    assert np.allclose(rows.iloc[1, :5], model.alpha / model.alpha.sum())
    assert "Warning: new.txt: 4 tokens (80.0%) unknown" in result.stderr
    lda("infer", planted_model, "new.txt", "--max-unknown", 0.5, "-o", write("out.tsv", "yesterday"), code=4)
    assert Path("out.tsv").read_text() == "yesterday"
    lda("infer", planted_model, "new.txt", "-o", "new.txt", code=2)
    lda("infer", planted_model, "new.txt", "-o", planted_model / "theta.tsv", code=2)


def test_compare_across_vocabularies_and_k():
    lda("train", write("a.txt", subjects(200, [0, 1, 2])), "-k", 3, "-n", 100, "-o", "old")
    lda("train", write("b.txt", subjects(300, [1, 2, 3, 4])), "-k", 4, "-n", 100, "-o", "new")
    rows = lda_json("compare", "old", "new", "--top", 20)
    assert sorted(row["kept"][0][:2] for row in rows if row["kept"] and row["drift"] < 0.05) == ["s1", "s2"]
    assert sorted(row["gained"][0][:2] for row in rows if row["gained"]) == ["s3", "s4"]
    assert [row["lost"][0][:2] for row in rows if row["lost"]] == ["s0"]
    lda("compare", "old", "new", "--max-drift", 0.5, code=4)


@pytest.mark.parametrize(("rank", "leads"), [("probability", True), ("relevance", False), ("frex", False)])
def test_rankings_demote_a_word_that_every_topic_has(rank, leads):
    lda(
        "train",
        write("corpus.txt", subjects(200, range(6), per_document=1).replace("\n", " all all all\n")),
        "-k",
        6,
        "--model",
        "mixture",
        "-o",
        "m",
    )
    largest = max(lda_json("topics", "m", "--rank", rank), key=lambda row: row["share"])
    assert (largest["words"][0] == "all") == leads


def test_intervals_say_that_they_are_conditional(planted_model):
    result = lda("topics", planted_model, "--intervals", "--format", "tsv")
    rows = table(io.StringIO(result.stdout))
    assert ((rows.low < rows.probability) & (rows.probability < rows.high)).all()
    assert "conditional" in result.stderr
