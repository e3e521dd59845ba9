"""`lda_cli.LDA` as scikit-learn uses it."""

import numpy as np
import pytest
from helpers import PLANTED, subjects
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import lda_cli
from lda_cli import LDA

TEXTS = (PLANTED / "corpus.txt").read_text().splitlines()


@pytest.fixture(scope="module")
def counts():
    return CountVectorizer().fit_transform(TEXTS)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learn_s_own_checks():
    outcomes = check_estimator(LDA(3, max_iter=10))
    assert sum(outcome["status"] == "passed" for outcome in outcomes) > 40


def test_components_are_in_the_order_of_the_columns():
    vectorizer = CountVectorizer(vocabulary=["unused", *sorted(set(" ".join(TEXTS).split()), reverse=True)])
    counts, words = vectorizer.transform(TEXTS), vectorizer.get_feature_names_out()
    fitted = LDA(5, max_iter=200).fit(counts)
    assert np.allclose(fitted.components_.sum(0), np.ravel(counts.sum(0)) + 5 * fitted.topic_word_prior_)
    truth = lda_cli.load(PLANTED).to_frame("phi").reindex(words, fill_value=0)
    assert np.corrcoef(fitted.components_, truth.T)[:5, 5:].max(0).min() > 0.99


def test_it_gives_the_numbers_of_train(counts):
    fitted, model = LDA(3, max_iter=20, random_state=7).fit(counts), lda_cli.train(TEXTS, 3, iterations=20, seed=7)
    phi = fitted.components_ / fitted.components_.sum(1, keepdims=True)
    assert np.allclose(phi.T, model.to_frame("phi").sort_index())
    assert np.array_equal(fitted.transform(counts), model.infer(TEXTS, seed=7))
    scores = model.evaluate(TEXTS)
    assert (fitted.perplexity(counts), fitted.score(counts)) == (scores["perplexity"], scores["log_likelihood"])


def test_a_search_finds_the_planted_number_of_topics():
    pipeline = make_pipeline(CountVectorizer(), LDA(max_iter=100))
    assert GridSearchCV(pipeline, {"lda__n_components": [2, 5]}, cv=2).fit(TEXTS).best_params_["lda__n_components"] == 5


def test_it_feeds_a_classifier():
    texts = subjects(100, range(2), per_document=1).splitlines()
    labels = [text[:2] for text in texts]
    topics = LDA(2, max_iter=20).set_output(transform="pandas")
    pipeline = make_pipeline(CountVectorizer(), topics, LogisticRegression()).fit(texts, labels)
    assert pipeline.score(texts, labels) == 1
    assert list(pipeline[:-1].transform(texts)) == list(topics.get_feature_names_out()) == ["lda0", "lda1"]


def test_bad_counts_and_parameters_are_value_errors(counts):
    for estimator, given, cause in ((LDA(), counts / 2, "TF-IDF"), (LDA(0), counts, "n_components must be from 1")):
        with pytest.raises(ValueError, match=cause) as caught:
            estimator.fit(given)
        assert isinstance(caught.value, lda_cli.LdaError)
