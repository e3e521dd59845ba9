"""Warm starts against cold runs: a tenth more documents, then thirty nights on a sliding window.

LABELS has a subject for each line of CORPUS. One subject is withheld until night 10.
"""

import argparse

import numpy as np
from common import perplexity, row, run_ours, scratch
from xopen import xopen

import lda_cli

NIGHTS, ARRIVAL = 30, 10


def lines(path):
    with xopen(path, encoding="utf-8") as file:
        return np.array(file.read().splitlines(), object)


def score(model, held_out):
    return perplexity(model.phi, model.alpha, model.vocabulary, [text.split() for text in held_out])


def growth(texts, held_out, topics, folder):
    corpus = folder / "corpus.txt"
    corpus.write_text("\n".join(texts[: len(texts) * 10 // 11]))
    run_ours(corpus, folder, "-k", topics)
    corpus.write_text("\n".join(texts))
    warm_cost, _, warm = run_ours(corpus, folder, "-k", topics, "--update")
    cold_cost, _, cold = run_ours(corpus, folder, "-k", topics)
    kept = np.mean(np.array(warm.manifest["drift"]) <= 0.1)
    print(f"Growth: {kept:.0%} of topics kept cosine 0.9, in {warm_cost.seconds / cold_cost.seconds:.2f} of the time,")
    print(f"at {score(warm, held_out) / score(cold, held_out):.4f} times the cold run's perplexity.")


def nights(texts, labels, held_out, subject, topics, folder):
    window = len(texts) // 4
    nightly = window // 11
    arrived = (np.arange(len(texts)) >= window + (ARRIVAL - 1) * nightly) | (labels != subject)
    row(
        "night",
        "kept 0.9",
        "perplexity / cold",
        "subject's share of its best topic",
        "that topic's share of the subject",
    )
    for night in range(NIGHTS + 1):
        chosen = np.flatnonzero(arrived[night * nightly :][:window]) + night * nightly
        model = lda_cli.train(texts[chosen], topics, output=folder / "nightly", update=True)
        if night and night % 5 == 0:
            ratio = score(model, held_out) / score(lda_cli.train(texts[chosen], topics), held_out)
            theta, new = model.theta, labels[chosen] == subject
            purity = theta[new].sum(0) / theta.sum(0)
            best = (purity * theta[new].sum(0)).argmax()
            kept = np.mean(np.array(model.manifest["drift"]) <= 0.1)
            row(
                night,
                f"{kept:.0%}",
                f"{ratio:.4f}",
                f"{purity[best]:.2f}",
                f"{theta[new, best].sum() / max(new.sum(), 1):.2f}",
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("labels")
    parser.add_argument("--subject", default="sci.space")
    parser.add_argument("-k", type=int, default=50)
    parser.add_argument("--only", choices=("growth", "nights"))
    options = parser.parse_args()
    texts, labels = lines(options.corpus), lines(options.labels)
    order = np.random.default_rng(0).permutation(len(texts))
    held, rest = order[: len(order) // 15], order[len(order) // 15 :]
    with scratch() as folder:
        if options.only != "nights":
            growth(texts[rest], texts[held], options.k, folder)
        if options.only != "growth":
            nights(texts[rest], labels[rest], texts[held], options.subject, options.k, folder)


if __name__ == "__main__":
    main()
