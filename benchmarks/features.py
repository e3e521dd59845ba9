"""Everything but the LDA sweep, beside the usual tool for each job."""

import argparse
import json
import subprocess
import sys
from functools import partial

import numpy as np
from common import GENSIM_PYTHON, HERE, LDA, best_of, row, run, scratch, timed
from peers import documents, import_into_mallet
from xopen import xopen

import lda_cli
from lda_cli.analysis.coherence import coherence
from lda_cli.run.request import Request
from lda_cli.runtime.threads import Team


def report(job, ours, theirs, peer, note=""):
    row(job, f"{ours:.3f}", f"{peer} {theirs:.3f}", f"{theirs / ours:.1f}", note)


def reading(options, folder):
    from sklearn.feature_extraction.text import CountVectorizer

    with xopen(options.train, encoding="utf-8") as lines:
        peer = timed(lambda: CountVectorizer(analyzer=str.split).fit_transform(lines))[0]
    report("read tokens", timed(Request(options.train).read)[0], peer, "CountVectorizer")


def inference(options, folder):
    """Each tool's error is the L1 distance from a long chain on its own model."""
    import tomotopy

    texts, model = documents(options.test), lda_cli.train(options.train, 50, iterations=100, output=folder / "model")
    peer = tomotopy.LDAModel(k=50, seed=1)
    for words in documents(options.train):
        peer.add_doc(words)
    peer.train(100, workers=2)
    phi = np.array([peer.get_topic_word_dist(topic) for topic in range(50)]).T
    row_of = {word: number for number, word in enumerate(peer.used_vocabs)}
    theirs, found = timed(lambda: peer.infer([peer.make_doc(words) for words in texts * 5], workers=2)[0])
    ours = best_of(3, LDA, "infer", model.path, repeated(options.test, 5, folder)).seconds
    our_error = np.abs(model.infer(texts[:200]) - reference(model.phi, model.alpha, model.vocabulary, texts[:200]))
    their_error = np.abs(found[:200] - reference(phi, peer.alpha, row_of, texts[:200]))
    errors = f"error {our_error.sum(1).mean():.2f} against {their_error.sum(1).mean():.2f}"
    report("infer (ours as a whole process)", ours, theirs, "tomotopy", errors)
    sizes = [run(LDA, "infer", model.path, repeated(options.test, times, folder)).megabytes for times in (10, 100)]
    row("infer's memory at 10 and 100 times the input", *(f"{size:.0f} MB" for size in sizes))


def repeated(path, times, folder):
    with xopen(path, "rb") as file:
        (folder / "repeated.txt").write_bytes(file.read() * times)
    return folder / "repeated.txt"


def reference(phi, alpha, vocabulary, texts, sweeps=1500):
    """The posterior mean of theta from a long uncollapsed chain, which shares no code with either tool."""
    rng, row_of = np.random.default_rng(0), {word: number for number, word in enumerate(vocabulary)}
    means = []
    for text in texts:
        rows, counts = np.unique(np.array([row_of[word] for word in text if word in row_of], int), return_counts=True)
        theta, total = np.full(len(alpha), 1 / len(alpha)), 0
        for sweep in range(sweeps):
            weights = phi[rows] * theta
            posterior = alpha + rng.multinomial(counts, weights / weights.sum(1, keepdims=True)).sum(0)
            theta, total = rng.dirichlet(posterior) + 1e-30, total + posterior * (sweep > sweeps // 10)
        means.append(total / total.sum())
    return np.array(means)


def coherences(options, folder):
    model = lda_cli.train(options.train, 50, iterations=50)

    def theirs(name):
        command = [GENSIM_PYTHON, HERE / "gensim_coherence.py", options.train, name]
        words = json.dumps(model.top_words(rank="probability"))
        return map(float, subprocess.check_output(command, input=words, text=True).split())

    def ours(window):
        blocks = (part.block for part in model.read(options.train))
        return coherence(model.topics.top(10), len(model.vocabulary), blocks, Team(), window)

    for name, window, measure in (("c_npmi", 10, "npmi"), ("u_mass", 0, "umass")):
        seconds, found = timed(partial(ours, window))
        peer, score = theirs(name)
        note = f"{getattr(found, measure).mean():.4f} against {score:.4f}"
        report(f"coherence from a file, {name}", seconds, peer, "gensim", note)


def mixture(options, folder):
    import topica

    texts = documents(options.short)
    theirs = timed(lambda: topica.GSDMM(500).fit(texts, iters=30, progress=False))[0]
    ours = timed(lambda: lda_cli.train(texts, 500, model="mixture", alpha=0.1, beta=0.1, iterations=30, starts=1))[0]
    report("mixture, K 500, 30 sweeps", ours, theirs, "topica")


def plsa(options, folder):
    from sklearn.decomposition import NMF
    from sklearn.feature_extraction.text import CountVectorizer

    counts = CountVectorizer(analyzer=list).fit_transform(documents(options.train)).astype(np.float32)
    peer = NMF(50, init="random", solver="mu", beta_loss="kullback-leibler", random_state=0, max_iter=100)
    theirs, weights = timed(lambda: peer.fit_transform(counts))
    weights /= (weights @ peer.components_.sum(1))[:, None]
    cells = counts.tocoo()
    reached = cells.data @ np.log(
        np.einsum("ik,ki->i", weights[cells.row], peer.components_[:, cells.col]), dtype=float
    )
    model = lda_cli.train(options.train, 50, model="plsa", tolerance=0, iterations=300, trace_every=5)
    seconds = [traced.seconds for traced in model.history.trace if traced.log_likelihood >= reached]
    report(
        "PLSA, K 50, to NMF's likelihood",
        seconds[0] if seconds else np.inf,
        theirs,
        "NMF",
        f"{reached / cells.sum():.4f} a token",
    )


def left_to_right(options, folder):
    """MALLET's evaluate-topics on its own state, and ours on the same state."""
    rng = np.random.default_rng(0)
    known = {word for text in documents(options.train) for word in text}
    held_out = [rng.permutation([word for word in text if word in known]) for text in documents(options.test)]
    (folder / "held.txt").write_text("".join(" ".join(text) + "\n" for text in held_out))
    import_into_mallet(options.train, folder / "train")
    import_into_mallet(folder / "held.txt", folder / "test", "--use-pipe-from", folder / "train")
    commands = (
        "train-topics --input train --num-topics 50 --num-iterations 30 --output-state state.gz --evaluator-filename e",
        "evaluate-topics --input test --evaluator e --output-prob total --random-seed 1",
    )
    theirs = [run("mallet", *command.split(), cwd=folder) for command in commands][1].seconds
    lda_cli.train(options.train, init_from=folder / "state.gz", iterations=0, output=folder / "imported")
    command = [
        LDA,
        "evaluate",
        folder / "imported",
        folder / "held.txt",
        "--estimator",
        "left-to-right",
        "--format",
        "tsv",
    ]
    ours, output = timed(lambda: subprocess.check_output([*command, "-q"], text=True))
    expected = np.exp(-float((folder / "total").read_text()) / sum(map(len, held_out)))
    report(
        "left-to-right",
        ours,
        theirs,
        "MALLET",
        f"perplexity {float(output.splitlines()[1].split()[0]):.1f} against {expected:.1f}",
    )


def start_up(options, folder):
    """Each is the best of 15, taken in turn. Another release trains its own model, since it may not open ours."""
    programs = [LDA, *filter(None, [options.against])]
    one = folder / "one.txt"
    one.write_text(" ".join(documents(options.test)[0]))
    models = [folder / f"model{number}" for number in range(len(programs))]
    for program, model in zip(programs, models, strict=True):
        run(program, "train", options.train, "-k", 50, "-n", 50, "-o", model)
    for imports, command in (
        ("click", "--help"),
        ("numpy, click", "topics MODEL"),
        ("numpy, click", "infer MODEL one.txt"),
        ("numpy, click", "train one.txt -k 2 -n 1 -o MODEL.tiny"),
    ):
        commands = [(sys.executable, "-c", f"import {imports}")]
        for program, model in zip(programs, models, strict=True):
            commands.append((program, *command.replace("MODEL", model.name).split()))
        floor, ours, *other = np.min([[run(*each, cwd=folder).seconds for each in commands] for _ in range(15)], 0)
        note = f"{options.against}: {other[0]:.3f}" if other else ""
        row(f"lda {command}", f"{ours:.3f}", f"import {imports} {floor:.3f}", f"{ours / floor:.1f} times as long", note)


JOBS = {job.__name__: job for job in (reading, inference, coherences, mixture, plsa, left_to_right, start_up)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, meaning in (
        ("train", "tokens"),
        ("test", "held-out tokens"),
        ("short", "short texts"),
    ):
        parser.add_argument(name, help=f"{meaning}, a document a line")
    parser.add_argument("--only", default=",".join(JOBS))
    parser.add_argument("--against", metavar="PROGRAM", help="another release's lda, for start_up")
    options = parser.parse_args()
    row("job", "our seconds", "peer's seconds", "ratio", "note")
    for job in options.only.split(","):
        with scratch() as folder:
            JOBS[job](options, folder)


if __name__ == "__main__":
    main()
