import re
from pathlib import Path

import numpy as np
import pytest
from helpers import PLANTED, SAMPLES, finish, lda, lda_json, start, subjects, write
from hypothesis import given
from hypothesis import strategies as st
from noise import generate_noise

import lda_cli
from lda_cli.analysis.selection.contest import Result
from lda_cli.analysis.selection.reason import write_reason
from lda_cli.analysis.selection.recommendation import recommend
from lda_cli.analysis.selection.split import split
from lda_cli.run.request import Request
from lda_cli.settings import Settings


def result(topics, perplexity, coherence=0.2, stability=0.9, noise=0.0, topic_tokens=1000, model="lda"):
    """Of 100 held-out documents, whose scores scatter by `noise` a token."""
    by_document = -10 * (np.log(perplexity) + noise * np.resize([1, -1], 100))
    return Result(Settings(model, topics), by_document[None], np.full(100, 10), coherence, stability, topic_tokens)


def make_unigram(perplexity):
    return result(None, perplexity, stability=None, model="unigram")


@st.composite
def draw_results(draw):
    """Some candidates' results, and the unigram's."""
    perplexities = st.floats(100, 103) | st.floats(50, 200)
    figures = st.tuples(perplexities, st.floats(-0.2, 0.4), st.floats(0.5, 1), st.floats(0, 0.3), st.floats(20, 500))
    names = st.tuples(st.sampled_from(["lda", "mixture"]), st.integers(2, 30))
    drawn = draw(st.dictionaries(names, figures, min_size=1, max_size=12))
    baseline = make_unigram(draw(perplexities))
    results = [result(topics, *row, model=model) for (model, topics), row in sorted(drawn.items())]
    return results + [baseline] * draw(st.booleans()), baseline


@pytest.mark.parametrize(
    ("larger", "chosen", "why"),
    [
        (result(20, 90), 20, "largest tried"),
        (result(20, 99.5), 5, "under 1% or within the noise"),
        (result(20, 90, noise=1), 5, "under 1% or within the noise"),
        (result(20, 110), 5, "predicts worse"),
        (result(20, 90, stability=0.6), 5, "change with the seed"),
        (result(20, 90, coherence=0.1), 5, "less coherent"),
        (result(20, 90, coherence=-0.1), 5, "seldom occur together"),
        (result(20, 90, topic_tokens=30), 5, "tokens per topic 30"),
    ],
)
def test_more_topics_must_earn_their_place(larger, chosen, why):
    recommendation = recommend([result(5, 100), larger], make_unigram(200))
    assert recommendation.choice.topics == chosen and why in write_reason(recommendation)


def test_the_choice_is_not_clearly_beaten_by_a_candidate_that_is_out_for_a_negligible_gain():
    results = [result(5, 100), result(10, 95), result(20, 94, noise=1)]
    assert recommend(results, make_unigram(200)).choice.topics == 10


def test_steady_topics_that_predict_worse_than_the_unigram_are_out():
    recommendation = recommend([result(4, 100, stability=0.5), result(20, 250)], make_unigram(200))
    assert "Not lda with 20 topics: it does not beat the best unigram" in write_reason(recommendation)


@given(draw_results())
def test_the_order_of_the_results_does_not_change_the_choice(contest):
    results, baseline = contest
    forward, backward = (recommend(ordered, baseline).choice for ordered in (results, results[::-1]))
    assert (forward.topics, forward.perplexity) == (backward.topics, backward.perplexity)


def is_clearly_better(first, second):
    return np.log(second.perplexity / first.perplexity) > max(np.log(1.01), 2 * first.gap_error(second))


def expand_names(text):
    for group in text.split("; "):
        model, _, sizes = group.partition(" with ")
        yield from [f"{model} with {size} topics" for size in re.findall(r"\d+", sizes)] or [model]


@given(draw_results())
def test_every_claim_in_the_reason_is_true(contest):
    results, baseline = contest
    by_name = {candidate.name: candidate for candidate in results}
    lines = write_reason(recommend(results, baseline)).splitlines()
    beats_unigram = any(is_clearly_better(candidate, baseline) for candidate in results)
    if not beats_unigram:
        assert lines.pop(0).startswith("No K beats the unigram")
    first_sentence, *sentences = lines[0].removesuffix(".").split(". ")
    choice = by_name[first_sentence.removeprefix("Recommended: ")]
    rank = 1 + sum(candidate.perplexity < choice.perplexity for candidate in results)
    perplexity = f"Its held-out perplexity, {choice.perplexity:.1f},"
    is_true = {
        "It is the only candidate": len(results) == 1,
        f"{perplexity} is the lowest of the {len(results)}": rank == 1,
        f"{perplexity} ranks {rank} of {len(results)}": rank > 1,
        f"It beats the best unigram's {baseline.perplexity:.1f}": is_clearly_better(choice, baseline),
        f"It does not clearly beat the best unigram's {baseline.perplexity:.1f}": not is_clearly_better(
            choice, baseline
        ),
        f"Its topics are not steady between seeds (stability {choice.stability or 0:.3f})": (choice.stability or 1)
        < 0.7,
        "It is also the largest tried, so more topics may do better still": all(
            candidate.topics <= choice.topics for candidate in results
        ),
    }
    assert all(is_true[sentence] for sentence in sentences)

    named = [choice.name]
    for line in lines[1:]:
        names, claim, measure, figures = re.fullmatch(r"Not (.*): (.*) \(([a-z ]+) (.*)\)\.", line).groups()
        group = [by_name[name] for name in expand_names(names)]
        named += [candidate.name for candidate in group]
        values = [getattr(candidate, measure.replace("tokens per topic", "topic_tokens")) for candidate in group]
        bounds = figures.split(" to ")
        rounding = 0.5001 * 10 ** -len(bounds[0].partition(".")[2])
        assert [float(bounds[0]), float(bounds[-1])] == pytest.approx([min(values), max(values)], abs=rounding)
        rival = next((candidate for candidate in results if claim.endswith(f" {candidate.name}")), choice)
        for out in group:
            assert {
                "it does not beat the best unigram": not is_clearly_better(out, baseline),
                "the topics have too little text": out.topic_tokens < min(100, 4 * out.topics),
                "the topics' words seldom occur together": out.coherence < 0,
                "the topics change with the seed": (out.stability or 1) < 0.7,
                "the topics are less coherent than fewer would be": any(
                    fewer.topics < out.topics and fewer.coherence - 0.05 > out.coherence for fewer in results
                ),
                "it predicts worse than the recommended one": out.perplexity > choice.perplexity,
                f"the topics are far less coherent than those of {rival.name}": out.coherence < rival.coherence - 0.1,
                "another candidate predicts clearly better": any(is_clearly_better(other, out) for other in results),
                "the gain on the recommended one is under 1% or within the noise": not is_clearly_better(out, choice),
            }[claim]
    assert sorted(named) == sorted(by_name)


def test_candidates_that_are_out_for_one_cause_share_a_line():
    results = [result(topics, 100 + abs(7 - topics) * 5, stability=0.9 - topics // 11 / 2) for topics in range(2, 14)]
    assert write_reason(recommend(results, make_unigram(200))).splitlines()[1:] == [
        "Not lda with 11, 12 and 13 topics: the topics change with the seed (stability 0.400).",
        "Not lda with 2, 3, 4, 5, 6, 8, 9 and 10 topics: it predicts worse than the recommended one "
        "(perplexity 105.0 to 125.0).",
    ]


def test_copies_change_nothing_in_the_result():
    lines = subjects(80, range(4)).splitlines()
    copies = [" ".join(line.split()[::-1]) for line in lines] + lines[:5] * 20
    plain, copied = (
        lda_json("select", write("corpus.txt", "\n".join(texts)), "-k", "4,32", "-n", 20)
        for texts in (lines, lines + copies)
    )
    assert copied == plain and plain["recommended"] == 4


def test_copies_of_a_chunked_source_are_dropped_whole():
    lines = subjects(20, range(4)).splitlines()
    plain, copied = (split(Request.of(texts, {"chunk": 10}).read().corpus, 0.2, 0) for texts in (lines, lines * 3))
    assert [part.digest for part in copied] == [part.digest for part in plain]
    assert [part.n_documents for part in copied] == [64, 16]


def test_select_says_in_every_layout_that_no_k_beats_the_unigram():
    command = "select", write("noise.txt", subjects(100, [0])), "-k", "2,3", "-n", 20
    found = lda_json(*command, "--report", "page.html")
    assert not found["beats_unigram"] and found["unigram_perplexity"] == pytest.approx(20, rel=0.05)
    assert [row["topics"] for row in found["results"]] == [2, 3]
    page = Path("page.html").read_text()
    for text in (found["reason"], page, lda(*command).stdout, lda(*command, "--format", "tsv", "-q").stderr):
        assert "No K beats the unigram" in text


def test_smoothing_alone_does_not_beat_the_unigram():
    corpus = write("noise.txt", generate_noise(200, n_words=20_000))
    found = lda_json("select", corpus, "-k", 2, "-n", 60, "--seeds", 1, "--model", "unigram,lda")
    unigram, two = found["results"]
    assert two["perplexity"] < 0.98 * unigram["perplexity"]
    assert not found["beats_unigram"] and found["model"] == "unigram"


def test_seeds_do_not_agree_on_noise():
    found = lda_json("select", write("noise.txt", generate_noise(150)), "-k", "2,3", "-n", 200, "--starts", 2)
    assert max(row["stability"] for row in found["results"]) < 0.4


def test_without_k_it_finds_one_between_the_usual_sizes():
    found = lda_json("select", write("corpus.txt", subjects(300, range(7))), "-n", 40)
    sizes = [row["topics"] for row in found["results"]]
    assert found["recommended"] == 7 and sizes == sorted(sizes) and {6, 8} <= set(sizes)


def test_a_few_short_texts_still_get_their_few_topics():
    corpus = write("corpus.txt", subjects(60, range(6), length=8, per_document=1))
    assert lda_json("select", corpus, "--model", "mixture")["recommended"] == 6


def test_each_row_appears_as_it_finishes():
    process = start("select", SAMPLES / "sotu.tsv", "-k", "2,250", "-n", 1000, "--starts", 1, "--seeds", 1)
    assert process.stdout.readline().startswith("model")
    assert process.stdout.readline().split()[:2] == ["lda", "2"]
    process.terminate()
    assert finish(process, 143)[0] == ""


def test_select_finds_the_planted_k_and_keeps_it():
    found = lda_json("select", PLANTED / "corpus.txt", "-k", "2,5,12", "-n", 60, "-o", "best")
    two, five, _ = found["results"]
    assert found["recommended"] == lda_cli.load("best").n_topics == 5
    assert five["perplexity"] < two["perplexity"] and five["stability"] > 0.99 and found["beats_unigram"]


def test_select_ranks_the_ladder():
    found = lda_json(
        "select", PLANTED / "corpus.txt", "-k", 5, "-n", 200, "--seeds", 1, "--model", "lda,plsa,mixture,unigram"
    )
    perplexity = {row["model"]: row["perplexity"] for row in found["results"]}
    assert perplexity["lda"] < perplexity["mixture"] < perplexity["unigram"]
    assert perplexity["lda"] < perplexity["plsa"] < perplexity["unigram"]
    lda("select", PLANTED / "corpus.txt", "-k", 5, "--model", "plsa", "--alpha", 1, code=2)
