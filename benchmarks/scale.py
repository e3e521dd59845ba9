"""Large corpora, crowded cores and MPI ranks. Needs about 15 GB of disk in TMPDIR."""

import argparse
import itertools
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
from common import LDA, MEASURE, perplexity, row, run, run_ours, scratch, timed

import lda_cli
from lda_cli.models.lda.chain import Chain
from lda_cli.models.lda.layout import Layout
from lda_cli.models.priors import DocumentPrior, Priors, WordPrior
from lda_cli.run.request import Request
from lda_cli.runtime.cluster import Cluster
from lda_cli.runtime.threads import Team

FIXED = "--starts", 1, "--alpha", 0.1, "--beta", 0.01, "--samples", 1, "--tables", "sparse"


def growth(whole, tenth, folder):
    row("K", "tokens", "seconds", "of which sampling", "peak MB")
    for topics, corpus in itertools.product((100, 1000), (tenth, whole)):
        cost, found, model = run_ours(
            corpus, folder, "-k", topics, "-n", 10, "--samples", 3, "--tables", "npy" if topics == 100 else "sparse"
        )
        row(
            topics,
            f"{model.manifest['tokens']:,}",
            f"{cost.seconds:.1f}",
            f"{found['seconds']:.1f}",
            f"{cost.megabytes:.0f}",
        )


def default_run(whole, tenth, folder):
    """Against the topics that the corpus was drawn from, which no length of run can be expected to beat."""
    truth = whole.parent
    run(LDA, "generate", "--from", truth, "--documents", 2000, "--length", 100, "--seed", 1, "-o", folder / "new")
    cost, _, model = run_ours(whole, folder, "-k", 100)
    trace = model.history.trace
    sweep = (trace[1].seconds - trace[0].seconds) / (trace[1].iteration - trace[0].iteration)  # before any sample
    scores = (
        perplexity(topics.phi, topics.alpha, topics.vocabulary, folder / "new/corpus.txt")
        for topics in (model, lda_cli.load(truth))
    )
    row("seconds", "as sweeps", "peak MB", "perplexity", "that of the true topics")
    row(*(f"{figure:.0f}" for figure in (cost.seconds, cost.seconds / sweep, cost.megabytes, *scores)))


def crowding(whole, tenth, folder):
    def sample(name, threads):
        return run_ours(tenth, folder / name, "-k", 50, "-n", 40, "-j", threads, *FIXED)[1]["seconds"]

    alone = sample("a", 2)
    with ThreadPoolExecutor() as pool:
        together = sum(1 / seconds for seconds in pool.map(sample, "ab", (2, 2)))
    row(
        "throughput of -j 16, and of two runs side by side, as a share of -j 2",
        f"{alone / sample('a', 16):.2f}",
        f"{alone * together:.2f}",
    )


def ranks(whole, tenth, folder):
    launcher = Path(sys.executable).with_name("mpiexec"), "-hosts", "127.0.0.1"

    def over_mpi(corpus, *options):
        """Sampling seconds, each rank's peak MB, and the bytes that rank 0 received."""
        command = [LDA, "train", corpus, "-o", folder / "ranks", "--mpi", "-v", *options, *FIXED]
        each = [["-n", 1, sys.executable, "-S", "-c", MEASURE, folder / f"peak{rank}", *command] for rank in (0, 1)]
        log = subprocess.run(
            list(map(str, [*launcher, *each[0], ":", *each[1]])), capture_output=True, text=True, check=True
        )
        peaks = [float((folder / f"peak{rank}").read_text().split()[1]) for rank in (0, 1)]
        received = int(re.search(r"received ([\d,]+)", log.stderr)[1].replace(",", ""))
        return lda_cli.load(folder / "ranks").history.trace[-1].seconds, peaks, received

    row(
        "K",
        "two ranks' rate / two threads'",
        "bytes exchanged a token and sweep",
        "share of a sweep that applies moves, on one thread",
        "on two",
    )
    for topics in (100, 1000):
        threads = run_ours(tenth, folder, "-k", topics, "-n", 30, "-j", 2, *FIXED)[1]["seconds"]
        seconds, _, received = over_mpi(tenth, "-k", topics, "-n", 30)
        volume = 2 * received / 30 / lda_cli.load(folder / "ranks").manifest["tokens"]
        row(
            topics, f"{threads / seconds:.2f}", f"{volume:.1f}", *(f"{share:.3f}" for share in undivided(tenth, topics))
        )
    alone = [run_ours(corpus, folder, "-k", 100, "-n", 1, *FIXED)[0].megabytes for corpus in (tenth, whole)]
    shared = [over_mpi(corpus, "-k", 100, "-n", 1)[1] for corpus in (tenth, whole)]
    shares = [f"{(large - small) / (alone[1] - alone[0]):.2f}" for small, large in zip(*shared, strict=True)]
    row(
        "each rank's memory for more tokens, as a share of one process's",
        *shares,
        "peak MB",
        *map(round, shared[1]),
        round(alone[1]),
    )


def undivided(corpus, topics):
    """Every rank applies every move. This is the time for that on one thread and on two, over one thread's sweep."""
    read = Request(corpus).read().corpus

    def chain(threads):
        priors = Priors(DocumentPrior(np.full(topics, 0.1), topics), WordPrior([0.01], read.n_words))
        with mock.patch.object(Layout, "suits_copies", return_value=False):  # as under MPI
            made = Chain(read, priors, 0, Cluster(Team(threads)))
        made.start_at_random(with_bar=False)
        for number in range(1, 16):
            made.sweep(number)
        return made.shards.local

    sender, *receivers = chain(1), chain(1), chain(2)
    sender.sweeper.prepare(1, np.array([0.01]), 0.01 * read.n_words)
    sweep, parcels = 0, []
    for batch in range(sender.layout.n_batches):
        sweep += timed(partial(sender.sweeper.run, 0, batch, batch + 1))[0]
        parcels.append(sender.sweeper.parcel(0, batch))

    def applying(receiver):
        """One batch after another, as among many ranks, where each samples little in between."""
        return sum(timed(partial(receiver.apply_foreign, parcel))[0] for parcel in parcels)

    return [applying(receiver) / sweep for receiver in receivers]


JOBS = {job.__name__: job for job in (growth, default_run, crowding, ranks)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, help="one that lda generate wrote; default: 200 million tokens")
    parser.add_argument("--only", default=",".join(JOBS))
    options = parser.parse_args()
    with scratch() as folder:
        whole, tenth = options.corpus or folder / "truth/corpus.txt", folder / "tenth.txt"
        if not options.corpus:
            sizes = "-k 100 --documents 2000000 --words 50000 --length 100 --alpha 0.05 --beta 0.02 --tables sparse"
            row("generate: seconds, MB", *map(round, run(LDA, "generate", *sizes.split(), "-o", whole.parent)))
        with whole.open("rb") as lines, tenth.open("wb") as out:
            out.writelines(itertools.islice(lines, 0, None, 10))
        for job in options.only.split(","):
            JOBS[job](whole, tenth, folder)


if __name__ == "__main__":
    main()
