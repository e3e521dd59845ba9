"""Whether `lda effects` finds a planted effect, and only that.

Corpora are drawn from six topics over 1,000 words with Zipf's frequencies. In one group of documents, topic 0's mean
share is higher by 0.1 and topic 1's lower by as much. With clusters, the groups are whole clusters of unequal sizes,
and each cluster has a mean of its own. Every corpus gets a default run, with and without the group as a covariate.

    found         the mean estimate over the planted effect. The chance difference between the groups' true shares is
                  taken out first, which changes only the noise.
    covered       95% intervals that hold the planted effect, over all topics
    false alarms  p below 0.05, for the four topics with no effect

Beside it is least squares on theta, with the usual standard errors.
"""

import argparse
import itertools
import logging
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from common import numbers, row
from scipy import stats
from scipy.optimize import linear_sum_assignment

import lda_cli

TOPICS, WORDS = 6, 1000
PLANTED = np.array([0.1, -0.1, 0, 0, 0, 0])
DOCUMENTS = {10: 5000, 50: 1500, 200: 600}


def draw(length, n_clusters, rng):
    n = DOCUMENTS[length]
    frequency = 1 / np.arange(10, WORDS + 10)
    phi = rng.dirichlet(100 * frequency / frequency.sum(), TOPICS)
    clusters = rng.choice(n_clusters, n, p=rng.dirichlet([8] * n_clusters)) if n_clusters else np.arange(n)
    means = 1 / TOPICS + np.outer(np.arange(n_clusters or n) % 2, PLANTED)
    if n_clusters:
        means = np.array([rng.dirichlet(60 * mean) for mean in means])
    theta = np.array([rng.dirichlet(1.5 * mean) for mean in means[clusters]])
    bags = rng.multinomial(length, theta @ phi)
    texts = ([f"w{word}" for word in np.repeat(np.arange(WORDS), bag)] for bag in bags)
    records = [
        {"text": text, "group": cluster % 2, "origin": cluster} for text, cluster in zip(texts, clusters, strict=True)
    ]
    return records, phi, theta, clusters % 2 == 1


def on_theta(theta, treated):
    test = stats.ttest_ind(theta[treated], theta[~treated])
    return theta[treated].mean(0) - theta[~treated].mean(0), *test.confidence_interval(), test.pvalue


def trial(length, n_clusters, covariates, seed):
    logging.disable()
    records, phi, theta, treated = draw(length, n_clusters, np.random.default_rng([length, n_clusters, seed]))
    model = lda_cli.train(records, TOPICS, covariates=covariates, threads=1)
    words = [int(word[1:]) for word in model.vocabulary]
    order = linear_sum_assignment(np.sqrt(phi[:, words]) @ np.sqrt(model.phi), maximize=True)[1]
    rows = model.effects("group", cluster="origin" if n_clusters else None, threads=1)
    ours = np.array([[rows[topic][name] for topic in order] for name in ("estimate", "low", "high", "p")], float)
    chance = on_theta(theta, treated)[0] - PLANTED
    return [
        [
            (estimate - chance) @ PLANTED / (PLANTED @ PLANTED),
            np.mean((low <= PLANTED) & (high >= PLANTED)),
            np.mean(p[2:] < 0.05),
        ]
        for estimate, low, high, p in (ours, on_theta(model.theta[:, order], treated))
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repeats", type=int, default=80)
    parser.add_argument("--lengths", type=numbers, default=list(DOCUMENTS))
    parser.add_argument("--clusters", type=numbers, default=[0, 8])
    options = parser.parse_args()
    row(
        "tokens",
        "clusters",
        "trained with it",
        "found",
        "covered",
        "false alarms",
        "on theta: found",
        "covered",
        "false alarms",
    )
    with ProcessPoolExecutor() as pool:
        for case in itertools.product(options.lengths, options.clusters, (None, "group")):
            trials = [pool.submit(trial, *case, seed) for seed in range(options.repeats)]
            means = np.nanmean([done.result() for done in trials], 0).ravel()
            row(case[0], case[1] or "none", "yes" if case[2] else "no", *(f"{mean:.1%}" for mean in means))


if __name__ == "__main__":
    main()
