import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from click.testing import CliRunner
from scipy.special import gammaln

from lda_cli.cli import main
from lda_cli.runtime.arrays import Block

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "sample_corpora"
PLANTED = SAMPLES / "planted"
COMMAND = [sys.executable, "-m", "lda_cli"]
ENVIRONMENT = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of hundreds of processes would compile the package again


def lda(*arguments, code=0, stdin=None):
    """Run a command in this process. An exception that would be a traceback fails the test."""
    result = CliRunner().invoke(main.lda, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert result.exit_code in np.ravel(code), result.output
    return result


def lda_json(*arguments):
    return json.loads(lda(*arguments, "--format", "json").stdout)


def start(*arguments, launcher=(), env=None, **options):
    """Start a command as a process of its own."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", **options}
    return subprocess.Popen(
        list(map(str, [*launcher, *COMMAND, *arguments])), env={**ENVIRONMENT, **(env or {})}, **options
    )


def finish(process, code=0, stdin=None):
    out, err = process.communicate(stdin, timeout=100)
    assert process.returncode in np.ravel(code), err
    assert "Traceback" not in err
    return out, err


def wait_for(process, text):
    """Read a process's stderr up to a line with this text."""
    assert any(text in line for line in process.stderr)


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def table(source, sep="\t"):
    text_columns = dict.fromkeys(("doc", "word", "words"), str)
    return pd.read_csv(source, sep=sep, keep_default_na=False, dtype=text_columns, index_col=0)


def results(folder):
    return [Path(folder, name).read_bytes() for name in ("theta.tsv", "phi.tsv")]


def trace(folder):
    return table(Path(folder, "trace.tsv")).drop(columns="seconds")


def manifest(folder):
    return json.loads(Path(folder, "model.json").read_text())


def training_tokens(model, corpus):
    """The corpus as one block, each document sorted by word, and its tokens' last topics."""
    block = Block.join(part.block.sorted() for part in model.read(corpus))
    return block, np.concatenate([part.topics for part in model.documents.assignments])


def subjects(n_documents, chosen, seed=0, length=40, per_document=2):
    """Lines that mix some of the chosen subjects, each of which has 20 words of its own."""
    rng = np.random.default_rng(seed)
    mixes = (rng.choice(rng.choice(chosen, per_document), length) for _ in range(n_documents))
    return "".join(" ".join(f"s{subject}w{rng.integers(20)}" for subject in mix) + "\n" for mix in mixes)


def posts(n=300, seed=0, length=40):
    """Each is on one of four subjects, and a fifth that all share. Side b prefers the first. A third have a label."""
    rng = np.random.default_rng(seed)
    side = rng.choice(["a", "b"], n)
    subject = np.where((side == "b") & (rng.random(n) < 0.5), 0, rng.integers(4, size=n))
    mixes = (np.where(rng.random(length) < 0.8, own, 4) for own in subject)
    texts = [" ".join(f"s{drawn}w{rng.integers(20)}" for drawn in mix) for mix in mixes]
    label = [f"about {own}" if number % 3 == 0 else "" for number, own in enumerate(subject)]
    return pd.DataFrame(
        {"side": side, "age": rng.integers(18, 80, n), "subject": subject, "label": label, "text": texts}
    )


def guided_corpus():
    """The arguments of a run that has every kind of guidance."""
    posts().to_csv("posts.csv", index=False)
    write("seeds.yaml", "common: [s4w1, s4w2 s4w3]\nAbout 2: [s2w1*]\n")
    return "posts.csv", "--seed-words", "seeds.yaml", "--label-column", "label", "--covariates", "side*age"


def log_evidence(counts, prior):
    """The sum over rows of log Beta(counts + prior) / Beta(prior)."""
    prior = np.broadcast_to(prior, counts.shape)
    used = counts > 0
    cells = (gammaln(counts[used] + prior[used]) - gammaln(prior[used])).sum()
    return cells + (gammaln(prior.sum(1)) - gammaln(counts.sum(1) + prior.sum(1))).sum()


def count_pairs(rows, columns, shape):
    counts = np.zeros(shape, int)
    np.add.at(counts, (rows, columns), 1)
    return counts


def log_joint(documents, words, topics, alpha, beta, n_words):
    """LDA's log p(w, z), from each token's document, word and topic. A prior may have a row for each of its rows."""
    n_topics = np.shape(alpha)[-1]
    by_document = count_pairs(documents, topics, (max(documents) + 1, n_topics))
    return log_evidence(by_document, alpha) + log_evidence(count_pairs(topics, words, (n_topics, n_words)), beta)
