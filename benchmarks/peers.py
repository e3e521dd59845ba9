"""Fit one peer in a process of its own and save what it found.

    peers.py TOOL CORPUS TOPICS THREADS OUT.npz SWEEPS FIXED

With FIXED 1 the priors stay at ALPHA and BETA. With 0 the peer learns them, as it does by
default (MALLET: --optimize-interval 10). For gensim, SWEEPS is its passes.
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from xopen import xopen

ALPHA, BETA = 0.1, 0.01


def documents(corpus):
    with xopen(corpus, encoding="utf-8") as lines:
        return [words for line in lines if (words := line.split())]


def fit_tomotopy(corpus, topics, threads, sweeps, fixed):
    import tomotopy

    model = tomotopy.LDAModel(k=topics, alpha=ALPHA, eta=BETA, seed=1)
    for words in documents(corpus):
        model.add_doc(words)
    if fixed:
        model.optim_interval = 0
    model.train(0, workers=threads)
    start = time.perf_counter()
    model.train(sweeps, workers=threads)
    seconds = time.perf_counter() - start
    phi = np.array([model.get_topic_word_dist(topic) for topic in range(topics)]).T
    return seconds, model.ll_per_word, phi, model.alpha, list(model.used_vocabs)


def fit_topica(corpus, topics, threads, sweeps, fixed):
    import topica

    texts = documents(corpus)
    packed = topica.Corpus.from_documents(texts)
    priors = {"alpha_sum": ALPHA * topics, "beta": BETA, "optimize_interval": 0}
    bare = {"num_samples": 1, "sample_interval": 1, "keep_theta_draws": False, "check_every": sweeps}
    model = topica.LDA(topics, num_threads=threads, **(priors if fixed else {}))
    start = time.perf_counter()
    model.fit(packed, iters=sweeps, progress=False, **(bare if fixed else {}))
    seconds = time.perf_counter() - start
    per_token = model.log_likelihood() / sum(map(len, texts))
    return seconds, per_token, np.asarray(model.topic_word).T, model.alpha, list(model.vocabulary)


def fit_topica_ensemble(corpus, topics, threads, sweeps, seeds):
    """phi and its words, from the `ensemble` of a default run for each seed."""
    import topica

    packed = topica.Corpus.from_documents(documents(corpus))
    runs = [topica.LDA(topics, num_threads=threads, seed=seed) for seed in seeds]
    for model in runs:
        model.fit(packed, iters=sweeps, progress=False)
    agreed = topica.ensemble(runs)
    return np.asarray(agreed.topic_word).T, np.mean([model.alpha for model in runs]), list(agreed.vocabulary)


def import_into_mallet(corpus, target, *options):
    text = target.with_suffix(".txt")
    with xopen(corpus, encoding="utf-8") as lines, text.open("w", encoding="utf-8") as out:
        out.writelines(f"{number}\tx\t{line}" for number, line in enumerate(lines))
    command = ["mallet", "import-file", "--input", text, "--output", target, "--keep-sequence", "--preserve-case"]
    subprocess.run([*command, "--token-regex", r"\S+", *options], check=True, capture_output=True)


def fit_mallet(corpus, topics, threads, sweeps, fixed):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        import_into_mallet(corpus, folder / "corpus")
        options = {
            "input": folder / "corpus",
            "num-topics": topics,
            "num-threads": threads,
            "num-iterations": sweeps,
            "optimize-interval": 0 if fixed else 10,
            "alpha": ALPHA * topics,
            "beta": BETA,
            "random-seed": 1,
            "show-topics-interval": 0,
            "word-topic-counts-file": folder / "counts",
            "output-topic-keys": folder / "keys",
        }
        command = ["mallet", "train-topics", *(f"{x}" for key, value in options.items() for x in (f"--{key}", value))]
        beta = BETA
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
            for line in run.stderr:
                if line.startswith("total tokens"):
                    start = time.perf_counter()
                elif found := re.search(r"LL/token: (\S+)", line):
                    seconds, per_token = time.perf_counter() - start, float(found[1])
                elif found := re.search(r"\[beta: (\S+)\]", line):
                    beta = float(found[1])
        alpha = [float(line.split("\t")[1]) for line in (folder / "keys").read_text().splitlines()]
        rows = [line.split() for line in (folder / "counts").read_text().splitlines()]
    counts = np.full((len(rows), topics), beta)
    for row, (_, _, *pairs) in zip(counts, rows, strict=True):
        for topic, count in (pair.split(":") for pair in pairs):
            row[int(topic)] += int(count)
    return seconds, per_token, counts / counts.sum(0), alpha, [row[1] for row in rows]


def fit_gensim(corpus, topics, threads, sweeps, fixed):
    from gensim import corpora, models

    texts = documents(corpus)
    words = corpora.Dictionary(texts)
    bags = [words.doc2bow(text) for text in texts]
    start = time.perf_counter()
    model = models.LdaModel(bags, topics, words, passes=sweeps, alpha="auto", eval_every=None, random_state=1)
    return time.perf_counter() - start, np.nan, model.get_topics().T, model.alpha, [words[i] for i in range(len(words))]


PEERS = {"tomotopy": fit_tomotopy, "topica": fit_topica, "mallet": fit_mallet, "gensim": fit_gensim}


def main(tool, corpus, topics, threads, out, sweeps, fixed):
    seconds, per_token, phi, alpha, words = PEERS[tool](corpus, int(topics), int(threads), int(sweeps), fixed == "1")
    np.savez(out, seconds=seconds, per_token=per_token, phi=np.float32(phi), alpha=alpha, words=words)


if __name__ == "__main__":
    main(*sys.argv[1:])
