"""The consensus of short chains, and what it does for small corpora."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import PLANTED, SAMPLES, finish, lda, lda_json, manifest, results, start, subjects, table, wait_for, write
from hypothesis import given
from hypothesis import strategies as st
from noise import generate_noise
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import lda_cli
from lda_cli.analysis.alignment import cosines, match
from lda_cli.corpus.corpus import Tokens
from lda_cli.models.columns import Columns
from lda_cli.models.matching import match_greedily
from lda_cli.models.priors import DocumentPrior
from lda_cli.models.similarity import compute_similarities
from lda_cli.models.starts import running, sample
from lda_cli.models.starts.ward import ward
from lda_cli.models.training import Training
from lda_cli.run.request import Request
from lda_cli.runtime.cluster import Cluster
from lda_cli.runtime.threads import Team
from lda_cli.settings import Settings

FRUIT_AND_PETS = [
    "I like to eat apples and bananas.",
    "She ate a banana and apples for breakfast, then more fruit.",
    "Fruit salad needs apples, bananas and oranges.",
    "Kittens and puppies are cute pets.",
    "My sister adopted kittens and a cute hamster.",
    "Puppies and a hamster make good pets.",
]


def matched(first, second):
    similarity = cosines(first.topics, second.topics)
    return np.array([similarity[pair] for pair in match(similarity)])


@given(seed=st.integers(0, 1000), weights=st.lists(st.integers(1, 3), min_size=2, max_size=30), data=st.data())
def test_ward_agrees_with_scipy_on_repeated_points(seed, weights, data):
    points = np.random.default_rng(seed).normal(size=(len(weights), 4))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    n_clusters = data.draw(st.integers(1, len(weights)))
    ours = ward(points @ points.T, np.array(weights), n_clusters)
    theirs = fcluster(linkage(np.repeat(points, weights, 0), "ward"), n_clusters, "maxclust")
    assert adjusted_rand_score(np.repeat(ours, weights), theirs) == 1


@given(seed=st.integers(0, 1000), n=st.integers(1, 12), levels=st.sampled_from([1, 2, 1000]))
def test_greedy_matching_leaves_no_pair_that_prefers_each_other(seed, n, levels):
    similarity = np.random.default_rng(seed).integers(levels, size=(n, n))
    partner = match_greedily(similarity)
    assert sorted(partner) == list(range(n))
    of_row = similarity[range(n), partner]
    assert not (similarity > np.maximum.outer(of_row, of_row[np.argsort(partner)])).any()


def test_the_consensus_finds_subjects_that_single_chains_merge():
    texts = subjects(600, range(30)).splitlines()

    def missed(**options):
        runs = (lda_cli.train(texts, 30, seed=seed, **options) for seed in range(3))
        return sum(30 - len({words[0].split("w")[0] for words in model.top_words(1) if words}) for model in runs)

    assert missed(iterations=30, starts=8) == 0 < missed(iterations=430, starts=1)


def test_stability_says_which_topics_other_seeds_find():
    options = {"min_df": 5, "iterations": 60, "starts": 16}
    first, *others = (lda_cli.train(SAMPLES / "sotu.tsv", 10, seed=seed, **options) for seed in range(3))
    assert np.corrcoef(first.history.stability, np.mean([matched(first, other) for other in others], 0))[0, 1] > 0.6


@pytest.mark.parametrize(("model", "n_topics"), [("lda", 2), ("lda", 3), ("mixture", 3)])
def test_topics_of_noise_are_unstable(model, n_topics):
    fitted = lda_cli.train(generate_noise(200).splitlines(), n_topics, model=model, iterations=100, starts=8)
    assert np.nanmax(fitted.history.stability) < 0.5


def test_topics_of_very_unequal_sizes_are_stable():
    texts = (subjects(30, [0]) + subjects(200, [1])).splitlines()
    assert lda_cli.train(texts, 2, iterations=30, starts=4).history.stability.min() > 0.9


def test_similarity_is_the_partial_correlation_of_scaled_counts():
    counts, others = np.random.default_rng(0).gamma(0.3, 200, (2, 300, 70)) + 1
    others += counts
    roots = np.sqrt(counts.sum(1, keepdims=True))
    terms = np.column_stack([roots, np.ones(300)])
    first, second = (table / roots - terms @ np.linalg.lstsq(terms, table / roots)[0] for table in (counts, others))
    expected = np.corrcoef(first.T, second.T)[:70, 70:].clip(0)
    assert np.allclose(compute_similarities(counts, 1, np.hsplit(others, 2), Team(1)), expected, atol=0.005)


def test_a_random_sample_of_the_tokens_is_not_similar_even_to_itself():
    counts = np.random.default_rng(0).multinomial(10 + 5000 // np.arange(1, 1001), [0.2, 0.3, 0.5])
    assert compute_similarities(counts, 1, [counts], Team(1)).max() < 0.4


def test_stability_is_listed_everywhere_and_blank_for_a_single_chain(planted_model):
    stability = table(planted_model / "topics.tsv").stability.tolist()
    assert min(stability) > 0.95
    assert [row["stability"] for row in lda_json("topics", planted_model)] == stability
    assert lda_cli.load(planted_model).to_frame("topics").stability.tolist() == stability
    command = "train", PLANTED / "corpus.txt", "-k", 5, "-n", 20, "-o", "m"
    assert "stability" in lda(*command).stdout
    assert "stability" not in lda(*command, "--starts", 1).stdout
    assert table("m/topics.tsv").stability.tolist() == [""] * 5
    assert lda_cli.load("m").to_frame("topics").stability.isna().all()


def test_the_default_starts_shrink_with_the_sweeps_and_the_trace_is_the_final_chain():
    starts = []
    for sweeps in (19, 20, 100, 150):
        model = lda_cli.train(PLANTED / "corpus.txt", 5, iterations=sweeps, trace_every=1)
        assert [row.iteration for row in model.history.trace] == list(range(1, sweeps + 1))
        starts.append(model.manifest["settings"]["starts"])
    assert starts[:2] == [1, 2] and starts[1] < starts[2] < starts[3]
    assert (
        "means nothing"
        in lda("train", PLANTED / "corpus.txt", "-k", 2, "--model", "plsa", "--starts", 2, code=2).stderr
    )


def test_given_priors_stay_and_the_largest_alpha_gets_the_largest_topic():
    text = subjects(30, [0]) + subjects(200, [1]) + subjects(90, [2])
    model = lda_cli.train(text.splitlines(), 3, alpha=[0.2, 0.1, 0.4], beta=0.03, iterations=30, starts=4)
    assert {(round(row.alpha_sum, 9), round(row.beta, 9)) for row in model.history.trace} == {(0.7, 0.03)}
    assert [words[0][:2] for words in model.top_words(1)] == ["s2", "s0", "s1"]


def test_a_flat_vocabulary_gets_larger_samples_of_whole_documents():
    lengths = np.full(1_000_000, 100)
    zipf = 1 / np.arange(10, 40_010)
    usual, flat = (
        sample.chain_shares(Tokens((1e8 * weights / weights.sum()).astype(int), lengths, []), 100)
        for weights in (zipf, np.ones(40_000))
    )
    assert (usual.tokens, flat.tokens) == pytest.approx((0.3, 1)) and 1.5 < flat.overall / usual.overall < 2


def test_what_short_chains_see_stops_growing_with_the_corpus(monkeypatch):
    monkeypatch.setattr(sample, "LEAST_TOKENS", 1)
    monkeypatch.setattr(sample, "TOPIC_TOKENS", 1000)
    for n_documents in (500, 5000):
        corpus = Request(subjects(n_documents, range(4)).splitlines()).read().corpus
        reserve = sample.Reserve.of(corpus, 4, key=1)
        assert reserve.draw(2).n_tokens == pytest.approx(4000, rel=0.25)
        assert reserve.tokens.n_tokens < 1.25 * sample.RESERVE * 4000


@pytest.mark.parametrize("model", ["lda", "mixture"])
def test_every_pause_resumes_to_the_same_bytes_on_other_threads(monkeypatch, many_cpus, model):
    monkeypatch.setattr(running, "LEG_TOKENS", 9 * 4000)
    corpus = Request(subjects(100, range(4)).splitlines()).read().corpus

    def training(threads):
        return Training(corpus, Settings(model, 6, iterations=6, starts=5), Cluster(Team(threads)))

    def outcome(finished):
        topics = finished.learner.result().topics
        return topics.counts.tobytes(), finished.starts.stability(topics).tobytes()

    whole = training(2)
    whole.start()
    saved = [
        {name: [{key: np.copy(array) for key, array in one.items()} for one in part] for name, part in state.items()}
        for steps in (whole.run_starts(), whole.run())
        for state in (whole.state() for _ in steps)
    ]
    assert {len(state["starts"]) for state in saved} >= {2, 4, 5}
    for state in saved:
        resumed = training(3)
        resumed.restore(state)
        resumed.finish()
        assert outcome(resumed) == outcome(whole)


def test_a_signal_during_the_starts_saves_them():
    command = "train", SAMPLES / "sotu.tsv", "-k", 10, "-n", 20, "--starts", 20, "-v"
    process = start(*command, "-o", "m", "-j", 1)
    wait_for(process, "Start 3 of 20")
    process.terminate()
    assert "of 20 starts" in finish(process, 143)[1]
    assert "Continuing" in finish(start(*command, "-o", "m"))[1]
    lda(*command, "-o", "whole")
    assert results("m") == results("whole")
    assert Path("m/topics.tsv").read_bytes() == Path("whole/topics.tsv").read_bytes()


def test_a_warm_start_keeps_its_numbers_and_measures_stability(planted_model):
    shutil.copytree(planted_model, "m")
    lines = (PLANTED / "corpus.txt").read_text().splitlines(True)
    lda("train", write("fewer.txt", "".join(lines[40:])), "-k", 5, "--seed", 3, "--update", "-o", "m")
    assert max(manifest("m")["drift"]) < 0.01
    assert table("m/topics.tsv").stability.min() > 0.9


def test_a_few_chains_do_not_talk_down_a_topic_that_stayed_put():
    texts = subjects(200, range(30), length=8, per_document=1).splitlines()
    cold = lda_cli.train(texts, 40, output="m")
    warm = lda_cli.train(texts, init_from="m", starts=2)
    stayed = np.array(warm.manifest["drift"]) < 0.02
    assert stayed.sum() > 15 and (warm.history.stability > cold.history.stability - 0.021)[stayed].all()


def test_a_topic_of_words_that_the_short_chains_never_saw_has_no_stability():
    corpus = write("a.txt", subjects(200, range(3), per_document=1) + "koala wombat quokka emu dingo\n" * 4)
    assert "stability" in lda("train", corpus, "--model", "mixture", "-k", 12, "-o", "m").stdout
    rows = lda_json("topics", "m")
    assert [row["words"][0] for row in rows if row["stability"] is None] == ["dingo"]
    scores = lda_json("evaluate", "m", corpus)
    assert scores["diversity"] > 0.8 and None in [row["coherence"] for row in scores["topics"]]


def test_spare_topics_of_the_mixture_do_not_blend_fruit_with_pets():
    model = lda_cli.train(FRUIT_AND_PETS, 5, model="mixture", tokenize=True, stopwords="en")
    counts = dict(zip(model.vocabulary, model.topics.counts / model.topics.samples, strict=True))
    assert np.minimum(counts["apples"], counts["kittens"]).max() < 0.2


@pytest.mark.parametrize("model", ["lda", "mixture"])
@pytest.mark.parametrize("seed", range(3))
def test_six_sentences_give_fruit_and_pets(model, seed):
    found = lda_cli.train(FRUIT_AND_PETS, 2, model=model, tokenize=True, stopwords="en", seed=seed).theta.argmax(1)
    assert adjusted_rand_score(found, [0, 0, 0, 1, 1, 1]) == 1


@pytest.mark.parametrize("model", ["lda", "mixture"])
def test_learned_priors_do_not_run_away_on_a_few_short_texts(model):
    rng = np.random.default_rng(1)
    groups = np.arange(30) % 3
    texts = [
        [*(f"g{group}w{w}" for w in rng.integers(15, size=4)), *map(str, rng.integers(99, size=3))] for group in groups
    ]
    fitted = lda_cli.train(texts, 3, model=model)
    assert fitted.history.trace[-1].beta < 0.2
    assert normalized_mutual_info_score(groups, fitted.theta.argmax(1)) > 0.75


def test_topics_that_trade_places_are_averaged_apart():
    columns = Columns(DocumentPrior([0.1], 3), False, Team(1))
    sums = np.zeros((3, 3), np.float32)
    for topic_of_word in ([0, 1, 2], [1, 0, 2], [2, 0, 1], [2, 0, 1]):
        columns.add(np.array([[0, 1, 2], topic_of_word, [5, 7, 9]], np.int32), sums)
    assert np.array_equal(sums, 4 * np.diag([5, 7, 9]))
    assert np.array_equal(columns.squares, np.square(sums).sum(0))


@pytest.mark.parametrize("seed", range(3))
def test_the_mixture_finds_every_cluster_of_its_own_data(seed):
    lda("generate", "--model", "mixture", "-k", 10, "--documents", 1000, "--length", 50, "--seed", seed, "-o", "true")
    lda("train", "true/corpus.txt", "--model", "mixture", "-k", 10, "-o", "m")
    assert adjusted_rand_score(*(table(f"{name}/theta.tsv").idxmax(axis=1) for name in ("true", "m"))) == 1


def test_a_topic_with_no_tokens_is_shown_as_unused():
    corpus = write("corpus.txt", subjects(90, range(3), per_document=1))
    summary = lda("train", corpus, "--model", "mixture", "-k", 5, "-o", "m").stdout
    assert summary.count("(unused)") == 2 and "2 of the 5 topics are unused" in summary
    assert sorted(len(row["words"]) for row in lda_json("topics", "m")) == [0, 0, 10, 10, 10]
    assert table("m/topics.tsv").query("words == ''").stability.tolist() == [0, 0]
