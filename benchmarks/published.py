"""Reproduce three published results. docs/models.md gives their sources."""

import argparse
import json

import numpy as np
from common import row
from sklearn.metrics import normalized_mutual_info_score
from xopen import xopen

import lda_cli
from lda_cli.analysis.heldout import completion_probabilities, halves
from lda_cli.models.training import Training
from lda_cli.run.request import Request
from lda_cli.runtime.arrays import Block
from lda_cli.runtime.cluster import Cluster
from lda_cli.runtime.threads import Team
from lda_cli.settings import Settings


def kos(path):
    corpus = Request(path).read().corpus
    whole = Block.join(corpus.blocks)
    order = np.random.default_rng(0).permutation(whole.n_documents)
    texts = [[corpus.vocabulary[word] for word in whole.part(d, d + 1).words] for d in order]
    for topics, published in ((8, 1739), (16, 1593), (32, 1480), (64, 1401)):
        chains = []
        for seed in range(10):
            model = lda_cli.train(
                texts[:3000], topics, alpha=0.1, beta=0.01, iterations=500, starts=1, samples=1, seed=seed
            )
            seen, hidden = halves(Block.join(part.block for part in model.read(texts[3000:])), 0)
            chains.append(completion_probabilities(model.topics, seen, hidden, seed))
        row(f"KOS perplexity, K {topics}", published, f"{np.exp(-np.log(np.mean(chains, 0)).mean()):.0f}")


def titles(path):
    with xopen(path, encoding="utf-8") as lines:
        clusters = [json.loads(line)["cluster"] for line in lines]
    corpus, scores = Request(path).read().corpus, []
    for seed in range(5):
        training = Training(
            corpus, Settings("mixture", 500, 30, starts=1, samples=1, alpha=0.1, beta=0.1, seed=seed), Cluster(Team())
        )
        fit = training.fit()
        likeliest = np.concatenate([fit.topics.theta(rows).argmax(1) for rows in fit.rows])
        scores.append(
            [normalized_mutual_info_score(clusters, found) for found in (training.learner.chain.assigned, likeliest)]
        )
    for name, values in zip(("the last draw", "theta's largest topic"), np.transpose(scores), strict=True):
        row(f"News titles, NMI of {name}", "0.874", f"{values.mean():.3f} ± {values.std(ddof=1):.3f}")


def reuters(path):
    trace = lda_cli.train(path, 20, alpha=0.1, beta=0.01, iterations=1500, starts=1).history.trace
    row("Reuters, log p(w, z) a token", "-7.81", f"{trace[-1].per_token:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("docword_kos", "news_titles_jsonl", "reuters_ldac"):
        parser.add_argument(name)
    row("result", "published", "ours")
    for job, path in zip((kos, titles, reuters), vars(parser.parse_args()).values(), strict=True):
        job(path)
