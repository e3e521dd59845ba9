"""How often stability, `select` and the verdict on a run claim what is not so.

    null_topics.py stability [CORPUS...]   topics of shuffled words with a stability of 0.7 or more
    null_topics.py select [CORPUS...]      shuffled words for which `select` does not say that no K beats the unigram
    null_topics.py copies [CORPUS...]      recommendations that change when each of 250 documents is there three times
    null_topics.py verdict [CORPUS...]     short runs called level that have far to go, and default runs called rising

Each CORPUS has tokens, a document a line. Three generated corpora are always added. Each repeat draws anew.
"""

import argparse
import collections
import itertools
import json
import subprocess
from pathlib import Path

import numpy as np
from common import LDA, numbers, row, scratch
from peers import documents

STABLE = 0.7  # as the report and `select` read it
GENERATED_LENGTHS = (10, 60, 500)
COPIED_DOCUMENTS = 250
SHORT_RUNS = (20, 30, 45, 60)
LONG_RUN = 300
FAR_TO_GO = 0.05  # in log-likelihood a token, below a long run from as many starts


def generate_corpus(length, n_tokens=300_000, n_words=3000, n_topics=8):
    """Return documents drawn from LDA, whose topics share a Zipf distribution of words."""
    rng = np.random.default_rng(length)
    zipf = 1 / np.arange(1, n_words + 1)
    phi = rng.dirichlet(300 * zipf / zipf.sum(), n_topics)
    mixes = rng.dirichlet(np.full(n_topics, 0.2), n_tokens // length)
    return [[f"w{word}" for word in rng.choice(n_words, length, p=mix @ phi)] for mix in mixes]


def draw_documents(texts, n_tokens, rng):
    """Return random documents, up to the first with which they have `n_tokens` tokens."""
    drawn = [texts[index] for index in rng.permutation(len(texts))]
    return drawn[: 1 + np.searchsorted(np.cumsum(list(map(len, drawn))), n_tokens)]


def shuffle_words(texts, rng):
    """Return documents of the same lengths, with the tokens dealt among them at random."""
    tokens = iter(rng.permutation(list(itertools.chain(*texts))).tolist())
    return [list(itertools.islice(tokens, len(words))) for words in texts]


def run_command(program, command, texts, *options):
    """Return the JSON that a command prints for these documents."""
    with scratch() as directory:
        (directory / "corpus.txt").write_text("".join(" ".join(words) + "\n" for words in texts), "utf-8")
        arguments = program, command, "corpus.txt", "--no-tokenize", "-q", "-j", 1, "--format", "json", *options
        done = subprocess.run(list(map(str, arguments)), cwd=directory, capture_output=True, check=True)
    return json.loads(done.stdout)


def check_stability(program, texts, rng, options):
    """Like each check, yield the name of a claim and whether it was made, for every chance to make it."""
    real = draw_documents(texts, options.tokens, rng)
    for n_topics in options.topics:
        for name, corpus in (("noise called stable", shuffle_words(real, rng)), ("real topics called stable", real)):
            for topic in run_command(program, "train", corpus, "-k", n_topics)["topics"]:
                yield f"{name}, K {n_topics}", round(topic["stability"] or 0, 2) >= STABLE


def check_select(program, texts, rng, options):
    real = draw_documents(texts, options.tokens, rng)
    chosen = "-k", ",".join(map(str, options.topics)), "-n", 100, "--starts", 4
    for name, corpus in (("noise", shuffle_words(real, rng)), ("real text", real)):
        found = run_command(program, "select", corpus, *chosen)
        yield f"{name} not said to lack topics", "No K beats the unigram" not in found["reason"]
        for result in found["results"]:
            yield f"candidates on {name} called stable", result["stability"] >= STABLE


def check_copies(program, texts, rng, options):
    drawn = draw_documents(texts, options.tokens, rng)[:COPIED_DOCUMENTS]
    chosen = "-k", "4,16,128", "-n", 100, "--starts", 4
    plain, copied = (run_command(program, "select", corpus, *chosen)["recommended"] for corpus in (drawn, 3 * drawn))
    yield "recommendation changed by copies", plain != copied


def check_verdict(program, texts, rng, options):
    real = draw_documents(texts, options.tokens, rng)
    for n_topics in options.topics:
        yield "default runs called rising", not run_command(program, "train", real, "-k", n_topics)["converged"]
        for starts in (1, 2):
            chosen = "train", real, "-k", n_topics, "--starts", starts, "-n"
            settled = run_command(program, *chosen, LONG_RUN)["per_token"]
            for sweeps in SHORT_RUNS:
                summary = run_command(program, *chosen, sweeps)
                if summary["per_token"] < settled - FAR_TO_GO:
                    yield "short runs with far to go called level", summary["converged"]


CHECKS = {"stability": check_stability, "select": check_select, "copies": check_copies, "verdict": check_verdict}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("check", choices=CHECKS)
    parser.add_argument("corpora", type=Path, nargs="*")
    parser.add_argument("-k", "--topics", type=numbers, default=[2, 3, 10])
    parser.add_argument("--tokens", type=int, default=20_000, help="drawn from each corpus")
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--against", type=Path, help="another release's lda")
    options = parser.parse_args()
    programs = {"lda": LDA} | ({"other release": options.against} if options.against else {})
    corpora = {f"generated, length {length}": generate_corpus(length) for length in GENERATED_LENGTHS}
    corpora |= {path.name: documents(path) for path in options.corpora}

    outcomes = collections.defaultdict(list)
    for (name, texts), tool, repeat in itertools.product(corpora.items(), programs, range(options.repeats)):
        for claim, was_made in CHECKS[options.check](programs[tool], texts, np.random.default_rng(repeat), options):
            outcomes[claim, name, tool].append(was_made)
            outcomes[claim, "all", tool].append(was_made)
    row("claim", "corpus", *programs)
    for claim, name in itertools.product(sorted({key[0] for key in outcomes}), [*corpora, "all"]):
        counted = (outcomes[claim, name, tool] for tool in programs)
        row(claim, name, *(f"{sum(made)} of {len(made)}" for made in counted))


if __name__ == "__main__":
    main()
