"""Timing whole processes, and the one rule by which every tool's topics are scored."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from peers import documents

import lda_cli
from lda_cli.analysis.coherence import coherence
from lda_cli.run.request import Request
from lda_cli.runtime.threads import Team

HERE = Path(__file__).parent
LDA = Path(sys.executable).with_name("lda")
# gensim has no build for our Python, so it gets an environment of its own, with xopen.
GENSIM_PYTHON = os.environ.get("GENSIM_PYTHON", sys.executable)
# A forked child starts with its parent's peak memory, so a small process in between does the measuring.
MEASURE = """
import os, sys, time
start = time.perf_counter()
_, status, used = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
print(time.perf_counter() - start, used.ru_maxrss * 1024 / 1e6, file=open(sys.argv[1], "w"))
sys.exit(status > 0)
"""
PING = """
#include <pthread.h>
#include <stdio.h>
#include <time.h>
static _Atomic long flag;
static void *answer(void *_) { for (long i = 1; i < 100000; i += 2) { while (flag != i); flag = i + 1; } return 0; }
int main(void) {
    pthread_t other; struct timespec a, b;
    pthread_create(&other, 0, answer, 0);
    clock_gettime(CLOCK_MONOTONIC, &a);
    for (long i = 1; i < 100000; i += 2) { flag = i; while (flag != i + 1); }
    clock_gettime(CLOCK_MONOTONIC, &b);
    printf("%.0f", ((b.tv_sec - a.tv_sec) * 1e9 + b.tv_nsec - a.tv_nsec) / 100000);
}
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(*command, **options):
    """Wall time and peak memory of a command, which must succeed."""
    with tempfile.NamedTemporaryFile("r") as peak:
        words = [sys.executable, "-S", "-c", MEASURE, peak.name, *map(str, command)]
        done = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options)
        if done.returncode:
            sys.exit(f"{command} failed:\n{done.stderr}")
        return Cost(*map(float, peak.read().split()))


def best_of(repeats, *command):
    return min(run(*command) for _ in range(repeats))


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


@contextlib.contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


def core_distance(folder):
    """Nanoseconds for a flag to pass between two threads: about 50 on one chiplet, and 150 or more across two."""
    program = folder / "ping"
    if not program.exists():
        compiler = [os.environ.get("CC", "cc"), "-O2", "-pthread", "-xc", "-", "-o", program]
        subprocess.run(compiler, input=PING, text=True, check=True)
    return int(subprocess.run([program], capture_output=True, text=True).stdout)


def run_peer(tool, corpus, topics, threads, folder, sweeps, fixed=False):
    python = GENSIM_PYTHON if tool == "gensim" else sys.executable
    cost = run(python, HERE / "peers.py", tool, corpus, topics, threads, folder / "peer.npz", sweeps, int(fixed))
    return cost, dict(np.load(folder / "peer.npz"))


def run_ours(corpus, folder, *options, program=LDA, env=None):
    cost = run(program, "train", corpus, "-o", folder / "model", "-q", *options, env=env)
    model = lda_cli.load(folder / "model")
    return cost, model.history.trace[-1]._asdict(), model


def perplexity(phi, alpha, words, held_out):
    """A document's odd tokens fit its topic mix in 30 smoothed EM steps, and its even tokens are predicted."""
    row_of = {word: row for row, word in enumerate(words)}
    total, count = 0.0, 0
    for document in documents(held_out) if isinstance(held_out, str | Path) else held_out:
        rows = np.asarray(phi[[row_of[word] for word in document if word in row_of]], float)
        theta = np.full(len(alpha), 1 / len(alpha))
        for _ in range(30):
            theta = alpha + theta * (rows[::2] / (rows[::2] @ theta)[:, None]).sum(0)
            theta /= theta.sum()
        total, count = total + np.log(rows[1::2] @ theta).sum(), count + len(rows) // 2
    return float(np.exp(-total / count))


def npmi(phi, words, corpus):
    """Mean NPMI of each topic's top 10 words, in the documents of the training corpus."""
    read = Request(corpus).read().corpus
    number_of = {word: number for number, word in enumerate(read.vocabulary)}
    top = np.array([[number_of[words[row]] for row in rows] for rows in np.argsort(-phi, 0)[:10].T])
    return float(coherence(top, read.n_words, read.blocks, Team()).npmi.mean())


def numbers(text):
    return [int(number) for number in text.split(",")]


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
