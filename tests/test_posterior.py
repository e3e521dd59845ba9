"""On problems small enough to enumerate, the samplers must visit states as often as the posterior says."""

import itertools

import numpy as np
import pytest
from helpers import count_pairs, log_evidence, log_joint

from lda_cli.models import learner_for
from lda_cli.models.lda import layout
from lda_cli.models.training import Training
from lda_cli.run.request import Request
from lda_cli.runtime.cluster import Cluster
from lda_cli.runtime.threads import Team
from lda_cli.settings import Settings

DOCUMENTS = ["a a b", "b c", "a"]
ALPHA, BETA = (0.3, 0.8, 1.5), {"a": 0.2, "b": 1.1, "c": 0.5}
SWEEPS = 60_000
KERNELS = {
    "dense": {},
    "sparse": {"DENSE_TOPICS": 0},
    "wide, narrow and sparse rows": {"DENSE_TOPICS": 0, "NARROW_COUNT": 2, "DENSE_COUNT": 0.5},
}


class Problem:
    def __init__(self, documents=DOCUMENTS, alpha=ALPHA, beta=BETA, model="lda"):
        corpus = Request(documents).read().corpus
        settings = Settings(
            model, len(alpha), SWEEPS, burn_in=SWEEPS - 1, samples=1, alpha=alpha, beta="beta.txt", seed=1
        )
        kind = learner_for(model)
        self.learner = kind(corpus, settings, kind.priors(settings, corpus, beta), Cluster(Team(1)))
        self.learner.start(None)
        tokens = corpus.sorted_whole()
        self.documents, self.words = tokens.owners(), tokens.words
        self.alpha, self.beta = np.array(alpha), np.array([beta[word] for word in corpus.vocabulary])

    def joint(self, topics):
        return log_joint(self.documents, self.words, topics, self.alpha, self.beta, self.beta.shape[-1])

    def chain(self):
        for sweep in range(SWEEPS):
            self.learner.chain.sweep(sweep)
            yield next(self.learner.chain.assignments()).topics.tolist()

    def excess_distance(self, visited, joint=None):
        """Total variation from the posterior, as a multiple of what independent draws would show."""
        visited, n_topics = np.array(list(visited)), self.alpha.shape[-1]
        logs = np.array(
            [(joint or self.joint)(np.array(z)) for z in itertools.product(range(n_topics), repeat=visited.shape[1])]
        )
        exact = np.exp(logs - np.logaddexp.reduce(logs))
        seen = np.bincount(np.ravel_multi_index(visited.T, [n_topics] * visited.shape[1]), minlength=len(exact))
        independent = np.random.default_rng(0).multinomial(len(visited), exact, 100)
        return np.abs(seen / len(visited) - exact).sum() / np.abs(independent / len(visited) - exact).sum(1).mean()


class GuidedProblem(Problem):
    """Seeds add to beta, labels rule out a topic for two documents, and a covariate scales alpha."""

    def __init__(self):
        rows = zip(DOCUMENTS, ["x", "y", ""], [0, 1, 3], strict=True)
        records = [{"text": text, "label": label, "dose": dose} for text, label, dose in rows]
        options = {"seed_words": {"x": ["a"], "y": ["c"]}, "label_column": "label", "covariates": "dose", "beta": 0.4}
        request = Request.of(records, {**options, "topics": 3, "starts": 1})
        inputs = request.read()
        self.learner = Training(inputs.corpus, request.settings, Cluster(Team(1)), guide=inputs.guide).learner
        self.learner.start(None)
        coefficients = np.array([[0.5, 0, -0.7], [0.3, -0.6, 0.9]])
        self.learner.alpha.load(coefficients)
        dose = np.array([0, 1, 3])
        features = np.column_stack([np.ones(3), (dose - dose.mean()) / dose.std()])
        self.alpha = np.array([[1, 0, 1], [0, 1, 1], [0.5, 0.5, 1]]) * np.exp(features @ coefficients)
        boost = self.learner.beta.boost
        assert boost[0, 0] >= 3 and boost[2, 1] >= 1
        self.beta = 0.4 + np.pad(boost.T, ((0, 1), (0, 0)))
        tokens = inputs.corpus.sorted_whole()
        self.documents, self.words = tokens.owners(), tokens.words

    def joint(self, topics):
        return super().joint(topics) if self.alpha[self.documents, topics].all() else -np.inf


@pytest.fixture(params=KERNELS)
def kernel(request, monkeypatch):
    for name, value in KERNELS[request.param].items():
        monkeypatch.setattr(layout, name, value)


def test_lda_visits_the_exact_posterior(kernel):
    problem = Problem()
    assert problem.excess_distance(problem.chain()) < 1.25


def test_a_guided_chain_visits_the_exact_posterior(kernel):
    problem = GuidedProblem()
    visited = np.array(list(problem.chain()))
    assert problem.alpha[problem.documents, visited].all()
    assert problem.excess_distance(visited) < 1.25
    assert problem.learner.score().log_likelihood == pytest.approx(problem.joint(visited[-1]))
    problem.beta = np.full(3, 0.4)
    assert problem.excess_distance(visited) > 5  # so the seeds are seen


def test_topics_beyond_one_vector(kernel):
    problem = Problem(["a a"], tuple(np.linspace(0.02, 0.5, 83)))
    assert problem.excess_distance(problem.chain()) < 1.25


def test_tiny_priors_keep_their_precision(kernel):
    problem = Problem(["a", "b", "c"], (1e-8, 3e-8, 2e-8), {"a": 1e-8, "b": 2e-8, "c": 1e-8})
    visited = np.array(list(problem.chain()))
    assert all(len(set(state)) == 3 for state in visited[100:].tolist())  # sharing a topic has odds of 1e-8
    lone = Problem(["a a b"], (1e-8, 1e-8), {"a": 1e-8, "b": 1e-8})
    shares = np.mean([len(set(state)) == 1 for state in lone.chain()])
    exact = np.exp([lone.joint(np.array(z)) for z in ((0, 0, 0), (0, 0, 1))])
    assert shares == pytest.approx(exact[0] / exact.sum(), abs=0.02)


def test_pieces_of_a_long_document_see_each_other(kernel, monkeypatch):
    monkeypatch.setattr(layout, "EXACT_BELOW_TOKENS", 0)
    monkeypatch.setattr(layout, "PIECE_TOKENS", 2)
    problem = Problem(["a a a a b c"])
    assert problem.learner.chain.layout.piece_counts(np.array([6])) == 2
    assert problem.excess_distance(problem.chain()) < 1.35


@pytest.mark.parametrize("removes_own_count", [True, False])
def test_a_wrong_conditional_fails_the_same_test(removes_own_count):
    problem, rng = Problem(), np.random.default_rng(0)

    def twin():
        topics = np.zeros(6, int)
        for _ in range(8000):
            for i in range(6):
                others = (np.arange(6) != i) | (not removes_own_count)
                same = problem.documents == problem.documents[i], problem.words == problem.words[i], True
                n_dk, n_kw, n_k = (np.bincount(topics[others & mask], minlength=3) for mask in same)
                weights = (
                    (n_dk + problem.alpha) * (n_kw + problem.beta[problem.words[i]]) / (n_k + problem.beta.sum())
                ).cumsum()
                topics[i] = weights.searchsorted(rng.random() * weights[-1])
            yield topics.tolist()

    assert (problem.excess_distance(twin()) < 1.25) == removes_own_count


def test_frozen_counts_fail_it_too_which_is_why_small_corpora_avoid_them(monkeypatch):
    monkeypatch.setattr(layout, "EXACT_BELOW_TOKENS", 0)
    monkeypatch.setattr(layout, "BATCHES", 1)
    problem = Problem()
    assert problem.excess_distance(problem.chain()) > 2


def test_the_mixture_visits_the_exact_posterior():
    problem = Problem([*DOCUMENTS, "c c b a a c b b c a", "c"], model="mixture")

    def joint(topics):
        by_word = count_pairs(topics[problem.documents], problem.words, (3, 3))
        return log_evidence(np.bincount(topics, minlength=3)[None], problem.alpha) + log_evidence(by_word, problem.beta)

    def chain():
        for sweep in range(1, 30_000):
            problem.learner.step(sweep)
            yield problem.learner.chain.assigned.tolist()

    assert problem.excess_distance(chain(), joint) < 1.35
    assert problem.learner.score().log_likelihood == pytest.approx(joint(problem.learner.chain.assigned.astype(int)))
