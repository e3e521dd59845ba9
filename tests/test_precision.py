"""Sums stay true at the stated limits, where a float32 would stop counting."""

import numpy as np
import pytest
from helpers import write

import lda_cli
from lda_cli._native import scalar, vector

# Short documents pin each of the two words to a topic of its own.
ANCHORS = "1 0:50\n1 1:50\n" * 200


def bags(*counts):
    write("corpus.ldac.vocab", "fig\nnut\n")
    return write("corpus.ldac", "2 0:{} 1:{}\n".format(*counts) + ANCHORS)


def two_topics():
    """Topics that are each nearly one word."""
    return lda_cli.train(["fig " * 50, "nut " * 50] * 200, 2, alpha=0.1, beta=1e-3, iterations=30, output="parent")


@pytest.mark.parametrize(("tokens", "samples"), [(400_000, 100), (1_000_000, 30), (150_000, 300)])
def test_theta_of_a_long_document(tokens, samples):
    two_topics()
    corpus = bags(tokens * 4 // 5, tokens // 5)
    model = lda_cli.train(
        corpus, init_from="parent", alpha=0.1, beta=1e-3, burn_in=0, samples=samples, iterations=samples
    )
    assert model.theta[0].max() == pytest.approx(0.8, abs=2e-3)
    assert model.topics.counts.sum(dtype=float) == pytest.approx(samples * (tokens + 20_000), rel=1e-6)


def test_inference_on_the_longest_document():
    theta = two_topics().infer(bags(2**24 - 2**22, 2**22), iterations=2)
    assert theta[0].max() == pytest.approx(0.75, abs=1e-4)


def test_inference_with_very_many_sweeps():
    theta = two_topics().infer(["fig " * 40 + "nut " * 10], iterations=10**6)
    assert theta.max() == pytest.approx(40.1 / 50.2, abs=1e-4)


def test_a_frequent_word_does_not_drown_many_rare_ones():
    n_words = 400_000
    phi = vector.aligned_zeros((n_words, 16), np.float32)
    phi[:, :2] = 1e-6
    phi[0, :2] = 1, 1e-20
    words = np.concatenate((np.zeros(2**23, np.int32), np.arange(1, n_words, dtype=np.int32)))
    counts, _ = vector.FoldIn(phi, np.ones(2), 0).fit(words, np.array([0, len(words)]), 1, 0, 1)
    assert counts[0] == pytest.approx([2**23 + n_words / 2, n_words / 2], rel=1e-5)


def test_a_million_samples_add_up():
    """One token of 2**24 + 1 would be lost to a float32, in theta's sums or in phi's."""
    one_row, topic = np.array([0, 1]), np.zeros(1, np.uint16)
    assert scalar.add_rows(one_row, topic, np.array([2.0**44]), one_row, topic, None, 1)[2] == 2**44 + 1
    table = np.full((1, 1), 2.0**44)
    scalar.add_cells(table, np.int32([[0], [0], [1]]))
    assert table == 2**44 + 1


def test_plsa_counts_a_word_that_is_in_every_document():
    n_documents = 20_000_000
    theta, phi = vector.aligned_zeros((2, 1, 16), np.float32)
    theta[0, :2], phi[0, :2] = (0.75, 0.25), 1
    cells = np.array([0, n_documents]), np.zeros(n_documents, np.int32), np.ones(n_documents, np.float32)
    vector.em_rows(phi, theta, *cells, 2, 1e-10, False)
    assert phi[0, :2] == pytest.approx([0.75 * n_documents, 0.25 * n_documents], rel=1e-5)
