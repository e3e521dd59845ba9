"""`lda_cli.LDA` beside scikit-learn's default fit, and what a small fit costs besides its sweeps."""

import argparse
import statistics

import numpy as np
from common import perplexity, row, timed
from peers import documents
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer

import lda_cli


def against_scikit_learn(options):
    vectorizer = CountVectorizer(analyzer=list)
    counts = vectorizer.fit_transform(documents(options.train))
    held_out = vectorizer.transform(documents(options.test))
    row("estimator", "fit, seconds", "perplexity", "transform, seconds")
    for name, estimator in (
        ("lda_cli.LDA", lda_cli.LDA(options.k)),
        ("lda_cli.LDA, n_jobs=1", lda_cli.LDA(options.k, n_jobs=1)),
        ("LatentDirichletAllocation", LatentDirichletAllocation(options.k, random_state=0)),
    ):
        seconds, _ = timed(lambda estimator=estimator: estimator.fit(counts))
        applying, _ = timed(lambda estimator=estimator: estimator.transform(held_out))
        phi = estimator.components_.T / estimator.components_.sum(1)
        alpha = np.broadcast_to(estimator.doc_topic_prior_, options.k)
        score = perplexity(phi, alpha, vectorizer.get_feature_names_out(), options.test)
        row(name, f"{seconds:.1f}", f"{score:.0f}", f"{applying:.2f}")


def small_fits(options):
    """A fit of no sweeps does everything else: checking, reading, setting up, and making the model."""
    texts = [words[:12] for words in documents(options.train)[::100][:100]]
    counts = CountVectorizer(analyzer=list).fit_transform(texts)
    row("100 short documents, K 5", "whole fit, ms", "with no sweeps, ms", "share")
    for name, fit in (
        ("lda_cli.train", lambda sweeps: lda_cli.train(texts, 5, iterations=sweeps)),
        ("lda_cli.LDA", lambda sweeps: lda_cli.LDA(5, max_iter=sweeps).fit(counts)),
    ):
        whole, bare = (
            statistics.median(timed(lambda fit=fit, sweeps=sweeps: fit(sweeps))[0] for _ in range(15))
            for sweeps in (120, 0)
        )
        row(name, f"{1000 * whole:.0f}", f"{1000 * bare:.1f}", f"{bare / whole:.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    parser.add_argument("test")
    parser.add_argument("-k", type=int, default=50)
    options = parser.parse_args()
    small_fits(options)
    against_scikit_learn(options)
