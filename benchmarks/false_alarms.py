"""How often `lda effects` and `lda trends` find a difference between groups that a coin toss assigned.

Each case adds coin-toss columns to a random sample of a corpus, trains a default model, and compares heads with tails
in every topic. A CORPUS that is a number is generated, as in effects.py, with documents of that length.

    effects    p below 0.05
    trends     a difference beyond its 95% margin, which is Newcombe's combination of the two groups' intervals
    disjoint   intervals of `trends` that do not overlap

The `planted` cases measure power instead: their coin's bias depends on a document's largest topic in another model.
To measure an earlier release, put its source first in PYTHONPATH.
"""

import argparse
import logging
from typing import NamedTuple

import numpy as np
import pandas as pd
from common import row
from effects import TOPICS, draw

import lda_cli
from lda_cli.run.request import Request

COINS = [f"coin{number}" for number in range(4)]  # each model is tested on several, which saves training
LETTER_TOKENS = 30
LETTER_SHARE = 0.1  # of the documents, for each of the two form letters
CLUSTER_COUNT = 40
PLANTED_BIAS = 0.1


class Case(NamedTuple):
    prior: str | None = None  # what is in the prior: covariate, correlated, smooth or label
    copies: str | None = None  # letters, edited or tripled
    grouping: str | None = None  # cluster, chunks, "one document" or "one cluster"
    is_planted: bool = False


CASES = {
    "plain": Case(),
    "covariate": Case("covariate"),
    "correlated with a covariate": Case("correlated"),
    "smooth covariate": Case("smooth"),
    "covariate of chunks": Case("covariate", grouping="chunks"),
    "label": Case("label"),
    "form letters": Case(copies="letters"),
    "edited form letters": Case(copies="edited"),
    "edited form letters and clusters": Case(copies="edited", grouping="cluster"),
    "edited form letters and covariate": Case("covariate", "edited"),
    "tripled": Case(copies="tripled"),
    "tripled chunks": Case(copies="tripled", grouping="chunks"),
    "one document": Case(grouping="one document"),
    "one cluster": Case(grouping="one cluster"),
    "planted": Case(is_planted=True),
    "planted with covariate": Case("covariate", is_planted=True),
    "planted with edited form letters": Case(copies="edited", is_planted=True),
}


def read_texts(corpus):
    if corpus.isdecimal():
        return [record["text"] for record in draw(int(corpus), 0, np.random.default_rng(0))[0]]
    tokens = Request.of(corpus, {}).read().corpus
    vocabulary = np.array(tokens.vocabulary, object)
    texts = (text for block in tokens.blocks for text in np.split(vocabulary[block.words], block.offsets[1:-1]))
    return [text.tolist() for text in texts if len(text)]


def add_form_letters(frame, edit_count, rng):
    """Return `frame` with one letter that is always heads and one that is always tails, from random authors."""
    words = [word for text in frame.text for word in text]
    records = []
    for side in (0, 1):
        start = rng.integers(len(words) - LETTER_TOKENS)
        authors = frame.author[frame[COINS[0]] == side].to_numpy()
        for author in rng.choice(authors, int(LETTER_SHARE * len(frame))):
            text = words[start : start + LETTER_TOKENS]
            for index in rng.choice(LETTER_TOKENS, edit_count, replace=False):
                text[index] = words[rng.integers(len(words))]
            records.append({"text": text, "author": author} | dict.fromkeys(COINS, side))
    return pd.concat([frame, pd.DataFrame(records)], ignore_index=True)


def build_frame(texts, case, topic_count, rng):
    ranks = np.argsort(np.argsort([text[len(text) // 2] for text in texts]))  # so that authors differ in their words
    frame = pd.DataFrame({"text": texts, "author": ranks * CLUSTER_COUNT // len(texts)})
    if case.grouping == "chunks":  # a source is four documents, and a passage as long as one
        frame = frame.groupby(frame.index // 4).agg({"text": "sum", "author": "first"})
    heads_chance = 0.5
    if case.is_planted:
        largest = lda_cli.train(texts, topic_count, seed=1, threads=1).theta.argmax(1)
        heads_chance = 0.5 + PLANTED_BIAS * (-1) ** largest
    for coin in COINS:
        frame[coin] = (rng.random(len(frame)) < heads_chance).astype(int)
        if case.grouping == "cluster":
            frame[coin] = rng.permutation(CLUSTER_COUNT)[frame.author] % 2
        elif case.grouping == "one cluster":
            frame[coin] = (frame.author == rng.integers(CLUSTER_COUNT)).astype(int)
        elif case.grouping == "one document":
            frame[coin] = (frame.index == rng.integers(len(frame))).astype(int)
    if case.copies == "tripled":
        return pd.concat([frame[: len(frame) // 3]] * 3, ignore_index=True)
    return add_form_letters(frame, 3 * (case.copies == "edited"), rng) if case.copies else frame


def train_model(frame, case, topic_count, rng):
    options = {"chunk": max(2, round(frame.text.map(len).mean() / 4))} if case.grouping == "chunks" else {}
    if case.prior == "label":
        options["label_column"] = COINS[0]
    elif case.prior:
        noise = rng.random((len(frame), len(COINS)))
        values = {"covariate": frame[COINS], "correlated": frame[COINS] ^ (noise < 0.1), "smooth": frame[COINS] + noise}
        frame = frame.join(values[case.prior].add_prefix("prior_"))
        manner = "smooth" if case.prior == "smooth" else "factor"
        options["covariates"] = ",".join(f"prior_{coin}:{manner}" for coin in COINS)
    return lda_cli.train(frame, topic_count, threads=1, **options)


def count_alarms(model, case, coin):
    """Return the fractions of topics with a difference: by `effects`, by `trends`, and by disjoint intervals."""
    cluster = "author" if case.grouping in ("cluster", "one cluster") else None
    rows = pd.DataFrame(model.trends(coin, cluster=cluster, roll_up=case.grouping == "chunks"))
    share, low, high = (rows[name].to_numpy().reshape(2, -1) for name in ("share", "low", "high"))
    margins = np.hypot(share - low, (high - share)[::-1])
    by_trends = np.mean((share - share[::-1] > margins).any(0)), np.mean((low > high[::-1]).any(0))
    if case.grouping == "one cluster":  # `trends` describes that cluster's own documents, which do differ
        by_trends = np.nan, np.nan
    if case.prior == "label":  # `effects` refuses labelled documents
        return np.nan, *by_trends
    rows = model.effects(f"{coin}:factor", cluster=cluster, threads=1)
    return np.mean([row["p"] is not None and row["p"] < 0.05 for row in rows]), *by_trends


def run_trial(texts, case, document_count, topic_count, seed):
    rng = np.random.default_rng(seed)
    sample = [texts[index] for index in rng.permutation(len(texts))[:document_count]]
    model = train_model(build_frame(sample, case, topic_count, rng), case, topic_count, rng)
    return np.mean([count_alarms(model, case, coin) for coin in (COINS[:1] if case.prior == "label" else COINS)], 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", metavar="CORPUS")
    parser.add_argument("--repeats", type=int, default=3, help="models for each case and corpus")
    parser.add_argument("--tokens", type=int, default=25_000, help="the approximate size of a sample")
    parser.add_argument("--topics", type=int, default=20, help="for corpora that are not generated")
    parser.add_argument("--case", action="append", choices=CASES)
    options = parser.parse_args()
    logging.disable()
    corpora = {corpus: read_texts(corpus) for corpus in options.corpora}
    row("case", *(f"{name}: mean (highest of a corpus)" for name in ("effects", "trends", "disjoint")))
    for name in options.case or CASES:
        rates = []
        for corpus, texts in corpora.items():
            sizes = (
                round(options.tokens / np.mean(list(map(len, texts)))),
                TOPICS if corpus.isdecimal() else options.topics,
            )
            rates.append(np.mean([run_trial(texts, CASES[name], *sizes, seed) for seed in range(options.repeats)], 0))
        cells = zip(np.mean(rates, 0), np.max(rates, 0), strict=True)
        row(name, *("" if np.isnan(mean) else f"{mean:.1%} ({highest:.1%})" for mean, highest in cells))


if __name__ == "__main__":
    main()
