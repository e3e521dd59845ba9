"""How far the topics change with the seed, and what a run costs and gains, for the default and for its rivals."""

import argparse
import itertools
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import LDA, npmi, perplexity, row, run_ours, scratch, timed
from peers import documents, fit_topica_ensemble
from scipy.optimize import linear_sum_assignment
from scipy.stats import spearmanr
from sklearn.metrics import normalized_mutual_info_score

RESAMPLED = 0.9
ENSEMBLE_RUNS = 4


class Run(NamedTuple):
    seconds: float
    phi: np.ndarray
    alpha: np.ndarray
    words: list
    megabytes: float | None = None
    main_topics: np.ndarray | None = None
    stability: np.ndarray | None = None


def ours(program, *extra):
    def fit(corpus, seed, options):
        with scratch() as folder:
            chosen = "-k", options.k, "-j", options.threads, "--seed", seed, *extra
            cost, _, model = run_ours(corpus, folder, *chosen, program=program)
            found = model.phi, model.alpha, model.vocabulary
            return Run(cost.seconds, *found, cost.megabytes, model.theta.argmax(1), model.history.stability)

    return fit


def ensemble(corpus, seed, options):
    seeds = range(ENSEMBLE_RUNS * seed, ENSEMBLE_RUNS * (seed + 1))
    seconds, (phi, alpha, words) = timed(lambda: fit_topica_ensemble(corpus, options.k, options.threads, 1000, seeds))
    return Run(seconds, phi, np.full(options.k, alpha), words)


def matched_cosines(first, second):
    """For each topic of the first, under the pairing with the highest total."""
    _, rows, other_rows = np.intersect1d(first.words, second.words, return_indices=True)
    lengths = np.outer(np.linalg.norm(first.phi, axis=0), np.linalg.norm(second.phi, axis=0))
    cosines = first.phi[rows].T @ second.phi[other_rows] / lengths
    return cosines[linear_sum_assignment(cosines, maximize=True)]


def mean_cosine(runs):
    return np.mean([matched_cosines(*pair) for pair in itertools.combinations(runs, 2)])


def rank_correlation(run, runs):
    """Between a topic's stability and how well the other seeds find it."""
    found = np.mean([matched_cosines(run, other) for other in runs if other is not run], 0)
    return spearmanr(run.stability, found).statistic


def resampled(texts, seed, folder):
    kept = np.random.default_rng(seed).random(len(texts)) < RESAMPLED
    path = folder / "resampled.txt"
    path.write_text("".join(" ".join(words) + "\n" for words in itertools.compress(texts, kept)), "utf-8")
    return path


def report(name, runs, partial_runs, options):
    labels = options.labels.read_text().splitlines() if options.labels else None
    known = runs[0]
    figures = {
        ".1f": [np.mean([run.seconds for run in runs])],
        ".0f": [
            known.megabytes and max(run.megabytes for run in runs),
            np.mean([perplexity(run.phi, run.alpha, run.words, options.test) for run in runs]),
        ],
        ".3f": [
            np.mean([npmi(run.phi, run.words, options.train) for run in runs]),
            mean_cosine(runs),
            mean_cosine(partial_runs) if partial_runs else None,
            np.mean([normalized_mutual_info_score(labels, run.main_topics) for run in runs])
            if labels and known.main_topics is not None
            else None,
            np.mean([rank_correlation(run, runs) for run in runs]) if known.stability is not None else None,
        ],
    }
    row(name, *("" if value is None else f"{value:{form}}" for form, values in figures.items() for value in values))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("-k", type=int, default=50)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--against", type=Path, help="another release's lda, in place of --starts 1")
    parser.add_argument("--ensemble", action="store_true", help=f"also topica's ensemble of {ENSEMBLE_RUNS} runs")
    parser.add_argument("--resample", action="store_true", help="also give each seed its own 90%% of the documents")
    parser.add_argument("--labels", type=Path, help="a line for each document, to compare with its main topic")
    options = parser.parse_args()
    tools = {"default": ours(LDA)}
    tools |= {"other release": ours(options.against)} if options.against else {"--starts 1": ours(LDA, "--starts", 1)}
    if options.ensemble:
        tools["topica's ensemble"] = ensemble

    runs = {name: [] for name in tools}
    partial_runs = {name: [] for name in tools}
    texts = documents(options.train)
    with scratch() as folder:
        for seed, name in itertools.product(range(options.seeds), tools):  # in turn, so that noise is shared
            runs[name].append(tools[name](options.train, seed, options))
            if options.resample:
                partial_runs[name].append(tools[name](resampled(texts, seed, folder), seed, options))
    row("run", "seconds", "MB", "perplexity", "NPMI", "cosine", "resampled", "NMI", "stability's rank correlation")
    for name in tools:
        report(name, runs[name], partial_runs[name], options)


if __name__ == "__main__":
    main()
