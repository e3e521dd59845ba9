"""Sweeps a second beside the peers, with the likelihood reached. alpha is 0.1 and beta 0.01.

On a CPU with AVX-512 the AVX2 kernels are timed too, while the peers keep all that the CPU has.
"""

import argparse
import itertools
import os
from pathlib import Path

from common import core_distance, numbers, row, run_ours, run_peer, scratch
from peers import ALPHA, BETA

from lda_cli._native import usable_builds

FIXED = "--starts", 1, "--alpha", ALPHA, "--beta", BETA, "--samples", 1, "--tables", "npy"


def compare(corpus, topics, threads, options, folder):
    def ours(build):
        chosen = "-k", topics, "-n", options.sweeps, "-j", threads
        return run_ours(corpus, folder, *chosen, *FIXED, env=os.environ | {"LDA_SIMD": build})

    best = usable_builds()[0]
    narrower = ours("avx2")[1] if best == "avx512" else None
    peers = {
        tool: run_peer(tool, corpus, topics, threads, folder, options.sweeps, fixed=True)[1]
        for tool in options.peers.split(",")
    }
    cost, found, model = ours(best)
    tool, peer = min(peers.items(), key=lambda pair: pair[1]["seconds"])
    work = model.manifest["tokens"] * options.sweeps / 1e6
    return {
        "corpus": corpus.name.partition(".")[0],
        "K": topics,
        "threads": threads,
        "cores (ns)": core_distance(folder) if threads > 1 else "",
        "M tokens/s": f"{work / found['seconds']:.1f}",
        "fastest peer": f"{tool} {work / peer['seconds']:.1f}",
        "ratio": f"{peer['seconds'] / found['seconds']:.1f}",
        "with AVX2": f"{peer['seconds'] / narrower['seconds']:.1f}" if narrower else "",
        "log-likelihood": f"{found['per_token']:.3f}",
        "peer's": f"{peer['per_token']:.3f}",
        "MB": f"{cost.megabytes:.0f}",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("-k", type=numbers, default=[20, 50, 200, 1000])
    parser.add_argument("--threads", type=numbers, default=[1, 2])
    parser.add_argument("--peers", default="tomotopy,mallet,topica")
    parser.add_argument("--sweeps", type=int, default=100)
    options = parser.parse_args()
    for number, case in enumerate(itertools.product(options.corpora, options.k, options.threads)):
        with scratch() as folder:
            cells = compare(*case, options, folder)
        if not number:
            row(*cells)
        row(*cells.values())


if __name__ == "__main__":
    main()
