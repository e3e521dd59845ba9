"""Whole default runs beside the peers': time, held-out perplexity and coherence."""

import argparse

from common import npmi, perplexity, row, run_ours, run_peer, scratch

# The last length is the tool's usual run; the others are for the plot.
LENGTHS = {"lda": (10, 30, 100, 300, None), "gensim": (1, 3, 10)}
SWEEPS = (30, 100, 300, 1000)


def measure(tool, length, seed, options, folder):
    if tool == "lda":
        chosen = "-k", options.k, "-j", options.threads, "--seed", seed, *(("-n", length) if length else ())
        cost, _, model = run_ours(options.train, folder, *chosen)
        return cost.seconds, model.phi, model.alpha, model.vocabulary
    cost, found = run_peer(tool, options.train, options.k, options.threads, folder, length)
    return cost.seconds, found["phi"], found["alpha"], found["words"].tolist()


def plot(curves, options):
    import matplotlib.pyplot as pyplot

    figure, axes = pyplot.subplots(figsize=(7, 4), layout="constrained")
    for tool, points in curves.items():
        axes.plot(*zip(*sorted(points), strict=True), "o-", label=tool, linewidth=3 if tool == "lda" else 1.5)
    axes.set(xscale="log", xlabel="Seconds, whole process", ylabel="Held-out perplexity (lower is better)")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(options.plot, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    parser.add_argument("test")
    parser.add_argument("-k", type=int, default=50)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--peers", default="tomotopy,mallet,topica")
    parser.add_argument("--plot", help="also run each tool for shorter times, and draw the curves in this file")
    options = parser.parse_args()
    peers = list(filter(None, options.peers.split(",")))
    # A run of ours stands on each side of every peer's, so that the machine's noise is shared.
    turns = ["lda", *peers] if options.plot else ["lda", *(*(peer, "lda") for peer in peers)]
    curves = {}
    row("tool", "iterations", "seconds", "perplexity", "NPMI")
    with scratch() as folder:
        for turn, tool in enumerate(turns):
            for length in LENGTHS.get(tool, SWEEPS)[0 if options.plot else -1 :]:
                seconds, phi, alpha, words = measure(tool, length, turn // 2, options, folder)
                score = perplexity(phi, alpha, words, options.test)
                coherence = npmi(phi, words, options.train)
                curves.setdefault(tool, []).append((seconds, score))
                row(tool, length or "default", f"{seconds:.1f}", f"{score:.0f}", f"{coherence:.3f}")
    if options.plot:
        plot(curves, options)


if __name__ == "__main__":
    main()
