import itertools

import numpy as np
import pytest
from helpers import (
    PLANTED,
    SAMPLES,
    count_pairs,
    finish,
    lda,
    lda_json,
    log_joint,
    results,
    start,
    subjects,
    table,
    trace,
    training_tokens,
    write,
)
from hypothesis import given
from hypothesis import strategies as st

import lda_cli
from lda_cli._native import usable_builds
from lda_cli.models.lda import layout
from lda_cli.models.lda.chain import Chain
from lda_cli.models.priors import DocumentPrior, Priors, WordPrior
from lda_cli.models.training import Training
from lda_cli.run.request import Request
from lda_cli.runtime.cluster import Cluster
from lda_cli.runtime.threads import Team
from lda_cli.settings import Settings


def assigned(chain):
    return np.concatenate([part.topics for part in chain.assignments()])


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    """Short, long and empty documents, and a word too frequent for 16 bits."""
    text = subjects(2000, range(8)) + "\n\n" + subjects(20, range(8), 1, 3000) + ("the " * 90 + "s0w0\n") * 750
    return write(tmp_path_factory.mktemp("varied") / "varied.txt", text)


@given(
    lengths=st.lists(st.integers(0, 400), min_size=1, max_size=40).filter(lambda lengths: sum(lengths) >= 130),
    n_words=st.integers(1, 60),
    n_topics=st.sampled_from([1, 2, 15, 16, 17, 32, 33, 64, 100, 128]),
    rules=st.fixed_dictionaries(
        {
            "DENSE_TOPICS": st.sampled_from([0, 1000]),
            "NARROW_COUNT": st.sampled_from([200, 0xFFFF]),
            "EXACT_BELOW_TOKENS": st.sampled_from([0, 10_000]),
            "BATCHES": st.sampled_from([1, 3, 31]),
            "COPY_BYTES": st.sampled_from([0, 1e9]),
        }
    ),
    prior=st.sampled_from([1e-9, 0.1, 1e6]),
    threads=st.integers(1, 4),
)
def test_counts_equal_a_recount_and_the_trace_equals_the_joint(
    many_cpus, lengths, n_words, n_topics, rules, prior, threads
):
    rng = np.random.default_rng(0)
    corpus = Request([list(map(str, rng.zipf(1.3, length) % n_words)) for length in lengths]).read().corpus
    with pytest.MonkeyPatch.context() as patch:
        for name, value in rules.items():
            patch.setattr(layout, name, value)
        patch.setattr("lda_cli.models.lda.shard.THREAD_TOKENS", 1)
        settings = Settings(topics=n_topics, iterations=4, alpha=prior, beta=prior, trace_every=1)
        training = Training(corpus, settings, Cluster(Team(threads)))
        training.start()
    tokens, chain = corpus.sorted_whole(), training.learner.chain
    for record in training.run():
        topics = assigned(chain)
        recount = count_pairs(tokens.words, topics, (corpus.n_words, n_topics))
        assert np.array_equal(np.hstack(list(chain.word_cells())), [*recount.nonzero(), recount[recount > 0]])
        assert np.array_equal(chain.shards.local.sweeper.topic_sizes(), recount.sum(0))
        joint = log_joint(tokens.owners(), tokens.words, topics, np.full(n_topics, prior), prior, corpus.n_words)
        assert record.log_likelihood == pytest.approx(joint, rel=1e-7, abs=1e-3)


def test_counts_carry_past_16_bits():
    corpus = Request(["the"] * 2**17).read().corpus
    training = Training(corpus, Settings(topics=2, iterations=40, starts=1, alpha=1, beta=1), Cluster(Team()))
    training.start()
    chain, seen = training.learner.chain, set()
    for _ in training.run():
        recount = np.bincount(assigned(chain))
        assert np.array_equal(next(chain.word_cells())[2], recount)
        seen.add(recount[0] < 2**16)
    assert seen == {True, False}


@pytest.mark.parametrize("topics", [10, 300])
def test_threads_never_change_the_result(many_cpus, varied, topics):
    for threads in (1, 2, 7):
        lda("train", varied, "-k", topics, "-n", 24, "-j", threads, "-o", f"j{threads}")
    assert results("j1") == results("j2") == results("j7")
    assert trace("j1").equals(trace("j7"))


@pytest.mark.parametrize("options", ["-k 20", "-k 300", "-k 20 --model plsa", "-k 20 --model mixture"])
def test_every_build_gives_the_same_bytes(options):
    found = []
    for build in usable_builds():
        environment = {"LDA_SIMD": build}
        finish(start("train", SAMPLES / "sotu.tsv", *options.split(), "-n", 20, "-o", build, env=environment))
        found.append(
            [*results(build), finish(start("infer", build, "-", stdin=-1, env=environment), stdin="tax war navy\n")[0]]
        )
        assert build in finish(start("--version", env=environment))[0]
    assert all(other == found[0] for other in found)


def test_planted_topics_are_recovered(planted_model):
    assert min(row["cosine"] for row in lda_json("compare", PLANTED, planted_model)) > 0.99
    assert np.allclose(lda_cli.load(planted_model).alpha, 0.2, rtol=0.3)


@pytest.mark.parametrize("shape", ["sorted by subject", "long documents"])
def test_batches_reach_the_likelihood_of_the_exact_chain(shape):
    if shape == "long documents":
        text = subjects(50, range(6), length=800, per_document=3)
    else:
        text = "".join(subjects(100, [first, (first + 1) % 6], first) for first in range(6))
    write("corpus.txt", text)

    fixed = "-k", 6, "--alpha", 0.1, "--beta", 0.01, "-n", 500, "--starts", 1

    def reached(*options):
        runs = []
        for seed in range(4):
            lda("train", "corpus.txt", *fixed, "--seed", seed, "-o", "m", *options)
            runs.append(trace("m").per_token.iloc[-10:].mean())
        return max(runs)  # a seed can lodge in a poorer mode

    assert reached() == pytest.approx(reached("--exact"), abs=0.01)


def test_books_do_not_bring_the_same_words_to_one_batch():
    lengths = np.full(31, 31_000)
    pieces = layout.Layout.of(np.ones(9, int), lengths, 10, False).deal(lengths, 0, 1)
    for first, last in itertools.pairwise(pieces.bounds):
        books, places = np.divmod(pieces.starts[first:last], 31_000)
        assert len(set(books)) == len(set(places)) == 31


def test_sparse_and_dense_rows_reach_the_same_likelihood(monkeypatch):
    monkeypatch.setattr("lda_cli.models.lda.chain.SPARSE_SPREAD", 1 << 30)
    options = "-k", 150, "--alpha", 0.1, "--beta", 0.05, "-n", 60
    lda("train", SAMPLES / "sotu.tsv", *options, "-o", "dense")
    monkeypatch.setattr(layout, "DENSE_TOPICS", 0)
    lda("train", SAMPLES / "sotu.tsv", *options, "-o", "sparse")
    assert np.allclose(trace("dense").per_token, trace("sparse").per_token, atol=0.04)


def test_one_sample_is_the_last_state():
    model = lda_cli.train(
        PLANTED / "corpus.txt", 3, output="m", iterations=15, samples=1, alpha=[0.1, 0.2, 0.3], beta=0.05
    )
    block, topics = training_tokens(model, PLANTED / "corpus.txt")
    by_document = count_pairs(block.owners(), topics, (block.n_documents, 3)) + model.alpha
    by_word = count_pairs(block.words, topics, (len(model.vocabulary), 3)) + 0.05
    assert np.allclose(table("m/theta.tsv"), by_document / by_document.sum(1, keepdims=True), rtol=1e-6, atol=0)
    assert np.allclose(table("m/phi.tsv"), by_word / by_word.sum(0), rtol=1e-6, atol=0)


def test_samples_average_the_states_after_burn_in():
    def theta(**schedule):
        return lda_cli.train(PLANTED / "corpus.txt", 3, alpha=0.1, beta=0.05, **schedule).theta

    states = [theta(iterations=n, samples=1) for n in (7, 10, 13)]
    assert np.allclose(theta(iterations=13, burn_in=4, samples=3), np.mean(states, 0))


def test_the_result_does_not_depend_on_how_tokens_are_spooled(monkeypatch, varied):
    lda("train", varied, "-k", 5, "-n", 10, "-o", "memory")
    monkeypatch.setattr("lda_cli.runtime.spool.SPOOL_BYTES", 1000)
    monkeypatch.setattr("lda_cli.corpus.source.CHUNK_CHARACTERS", 5000)
    lda("train", varied, "-k", 5, "-n", 10, "-o", "disk")
    assert results("memory") == results("disk")


def test_chains_that_take_turns_leave_each_other_alone():
    corpus, cluster = Request(PLANTED / "corpus.txt").read().corpus, Cluster(Team())

    def started(n_topics, seed):
        priors = Priors(DocumentPrior([0.1] * n_topics, n_topics, True), WordPrior([0.01], corpus.n_words, True))
        chain = Chain(corpus, priors, seed, cluster)
        chain.start_at_random()
        return chain

    def run(*chains):
        for sweep, chain in itertools.product(range(1, 6), chains):
            chain.sweep(sweep)
            chain.learn_priors()
        return [(assigned(chain).tolist(), chain.log_joint()) for chain in chains]

    assert run(started(3, 0), started(7, 1)) == run(started(3, 0)) + run(started(7, 1))


@pytest.mark.parametrize(
    ("n_topics", "senders", "receivers"), [(2, 1, 1), (20, 2, 3), (20, 3, 7), (300, 2, 5), (5000, 1, 2)]
)
def test_parcels_carry_every_move_in_under_four_bytes(varied, many_cpus, n_topics, senders, receivers):
    corpus = Request(varied).read().corpus
    priors = Priors(DocumentPrior([0.1] * n_topics, n_topics), WordPrior([0.01], corpus.n_words))
    sender, receiver = (Chain(corpus, priors, 0, Cluster(Team(threads))) for threads in (senders, receivers))
    sender.start_at_random()
    receiver.start_at_random()
    before = assigned(sender)
    shard = sender.shards.local
    shard.sweeper.set_alpha(priors.alpha.table)
    shard.sweeper.prepare(1, priors.beta.values, priors.beta.total)
    parcels = np.concatenate([shard.run_batch(batch) for batch in range(sender.layout.n_batches)])
    receiver.shards.local.apply_foreign(parcels)
    assert np.array_equal(*(np.hstack(list(chain.word_cells())) for chain in (sender, receiver)))
    assert np.array_equal(shard.sweeper.topic_sizes(), receiver.shards.local.sweeper.topic_sizes())
    assert parcels.nbytes < 4 * np.count_nonzero(assigned(sender) != before)
