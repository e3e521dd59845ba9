"""LDA as a scikit-learn transformer."""

import contextlib
import numbers
import os
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
lazy from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
lazy from sklearn.utils import check_random_state
lazy from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from lda_cli.analysis.heldout import HeldOut, held_out
from lda_cli.analysis.inference import fold_in
from lda_cli.api import train
from lda_cli.corpus.new_text import NewText
from lda_cli.errors import LdaError, import_extra
from lda_cli.runtime import machine
from lda_cli.runtime.arrays import Array
from lda_cli.runtime.threads import Team
from lda_cli.settings import Applying, Inferring, Reading

import_extra("sklearn", "sklearn")  # before its names are used, so that the message says how to get it

# The parameters, by the names that messages would otherwise give them.
PARAMETERS = {
    "--topics": "n_components",
    "--alpha": "doc_topic_prior",
    "--beta": "topic_word_prior",
    "--iterations": "max_iter",
    "--seed": "random_state",
    "--threads": "n_jobs",
}


class EstimatorError(LdaError, ValueError):
    """Bad parameters or counts, which scikit-learn expects to be a ValueError."""


@contextlib.contextmanager
def _as_value_errors() -> Iterator[None]:
    try:
        yield
    except LdaError as error:
        message = str(error)
        for option, parameter in PARAMETERS.items():
            message = message.replace(option, parameter)
        raise EstimatorError(message) from None


class LDA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Latent Dirichlet allocation by collapsed Gibbs sampling, in place of `LatentDirichletAllocation`.

    X holds whole word counts, with a row for each document, as `CountVectorizer` gives them.

    Parameters
    ----------
    n_components : int, default=10
        The number of topics.
    doc_topic_prior : float or array of shape (n_components,), default=None
        alpha, for each topic. None learns it.
    topic_word_prior : float, default=None
        beta, for each word. None learns it.
    max_iter : int or None, default=120
        Gibbs sweeps of the final chain. Fewer also mean fewer short chains before it. None is as `lda train`
        has it, which gives steadier topics and mostly takes longer.
    n_jobs : int, default=None
        Threads, which never change the result. -1 is all CPUs, and -2 all but one. None is all too,
        unless OMP_NUM_THREADS says fewer, as it does inside a parallel search.
    random_state : int, RandomState or None, default=0
        An int is the seed. Otherwise one is drawn at each fit.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        Each topic's tokens of each word, plus beta, in the order of X's columns. A row over its sum is phi.
    doc_topic_prior_ : ndarray of shape (n_components,)
    topic_word_prior_ : float
    n_iter_ : int
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features,)
        Only if X had column names.
    """

    def __init__(
        self,
        n_components: int = 10,
        *,
        doc_topic_prior: Any = None,
        topic_word_prior: float | None = None,
        max_iter: int | None = 120,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.doc_topic_prior = doc_topic_prior
        self.topic_word_prior = topic_word_prior
        self.max_iter = max_iter
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = True
        tags.input_tags.categorical = True  # the only tag that asks for whole numbers
        return tags

    def _counts(self, X: Any, reset: bool) -> Any:
        X = validate_data(self, X, reset=reset, accept_sparse="csr")
        check_non_negative(X, type(self).__name__)
        return X

    def _column_words(self) -> tuple[str, ...]:
        """A word for each column. They sort as the columns do."""
        digits = len(str(self.n_features_in_))
        return tuple(f"{column:0{digits}}" for column in range(self.n_features_in_))

    def _threads(self) -> int | None:
        if self.n_jobs is None:
            limit = os.environ.get("OMP_NUM_THREADS", "")
            return int(limit) if limit.isdigit() and int(limit) else None
        counts_back = isinstance(self.n_jobs, numbers.Integral) and self.n_jobs < 0
        return max(1, machine.usable_cpus() + 1 + self.n_jobs) if counts_back else self.n_jobs

    def fit(self, X: Any, y: object = None) -> Self:
        """Learn the topics. `y` is ignored."""
        X = self._counts(X, reset=True)
        seed = self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        words = self._column_words()
        with _as_value_errors():
            model = train(
                X,
                self.n_components,
                vocabulary=words,
                alpha=self.doc_topic_prior,
                beta=self.topic_word_prior,
                iterations=self.max_iter,
                seed=seed,
                threads=self._threads(),
            )
        model.trained = None  # a fitted estimator keeps nothing of its documents
        self._model = model
        self._seed = int(seed)
        topics = model.topics
        self.doc_topic_prior_ = model.alpha
        self.topic_word_prior_ = topics.beta.values.item()
        counts = topics.counts[topics.rows_of(list(words))].T.astype(float, order="C")
        self.components_ = counts / topics.samples + self.topic_word_prior_
        self.n_iter_ = model.record.iterations
        self._n_features_out = topics.n_topics
        return self

    def _read(self, X: Any) -> NewText:
        check_is_fitted(self)
        return self._model.read(self._counts(X, reset=False), Reading(vocabulary=self._column_words()))

    def transform(self, X: Any) -> Array:
        """Each document's mix of topics, of shape (n_samples, n_components). Each row sums to 1."""
        with _as_value_errors():
            text = self._read(X)
            applying = Applying(seed=self._seed, threads=self._threads())
            return np.concatenate(list(fold_in(self._model.topics, text, Inferring(), applying, lambda _, rows: rows)))

    def _held_out(self, X: Any) -> HeldOut:
        with _as_value_errors():
            blocks = (part.block for part in self._read(X))
            # The same halves whatever the seed, so that a search compares like with like.
            score = held_out(self._model.topics, blocks, Team(self._threads()))
        if not score.scored_tokens:
            raise EstimatorError("Nothing to score: no document has two tokens.")
        return score

    def score(self, X: Any, y: object = None) -> float:
        """The log-likelihood of half of each document, given its other half. Higher is better."""
        return self._held_out(X).log_likelihood

    def perplexity(self, X: Any) -> float:
        """exp(-score / the number of tokens scored). Lower is better."""
        return self._held_out(X).perplexity
