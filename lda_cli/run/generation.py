"""The generative process: a corpus drawn from known topics, saved with its true theta and phi."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lda_cli._native import scalar
from lda_cli.corpus.chunks import Labels
from lda_cli.corpus.recipe import Recipe
from lda_cli.corpus.writers import speller
from lda_cli.models import learner_for
from lda_cli.models.manifest import Manifest
from lda_cli.models.priors import DocumentPrior, WordPrior
from lda_cli.models.topics import Topics
from lda_cli.runtime import machine, progress
from lda_cli.runtime.arrays import Array, Block, offsets_of, slabs
from lda_cli.runtime.threads import Team
from lda_cli.settings import Settings
from lda_cli.settings.kinds import check_range
from lda_cli.settings.limits import MAX_DOCUMENT_TOKENS, MAX_DOCUMENTS, MAX_WORDS
from lda_cli.store import probabilities
from lda_cli.store.workspace import Workspace
from lda_cli.store.writing import FolderWriter

TRUE_TOKENS = 1e9  # the true phi is stored as this many counts, and so has no doubt about it


@dataclass(frozen=True)
class Size:
    documents: int
    length: float  # the Poisson mean

    def __post_init__(self) -> None:
        check_range("documents", self.documents, 1, MAX_DOCUMENTS)
        check_range("length", self.length, 1e-3, MAX_DOCUMENT_TOKENS / 2)


def draw_topics(settings: Settings, n_words: int, rng: np.random.Generator) -> Topics:
    """`settings` holds numbers for the priors."""
    check_range("words", n_words, 1, MAX_WORDS)
    n_topics = settings.n_topics
    machine.require_memory(16 * n_words * n_topics + 100 * n_words, f"Drawing {n_topics:,} topics of {n_words:,} words")
    digits = len(str(n_words - 1))
    vocabulary = [f"w{word:0{digits}}" for word in range(n_words)]
    alpha = DocumentPrior.of(settings, start=1)
    beta = WordPrior.of(settings, vocabulary, {})
    counts = np.empty((n_words, n_topics), np.float32)
    for topic in range(n_topics):
        counts[:, topic] = TRUE_TOKENS * rng.dirichlet(beta.each)
    shares = alpha.values / alpha.total
    return Topics(settings.model, vocabulary, counts, 1, alpha, beta, shares, pseudocounts=alpha.values)


def _draw_documents(theta: Array, cumulative_phi: Array, length: float, rng: np.random.Generator) -> Block:
    lengths = rng.poisson(length, len(theta))
    counts = rng.multinomial(lengths, theta)
    topics = np.repeat(np.tile(np.arange(theta.shape[1], dtype=np.uint16), len(theta)), counts.ravel())
    by_topic = (
        np.searchsorted(row, rng.random(n) * row[-1], "right")
        for row, n in zip(cumulative_phi, counts.sum(0), strict=True)
    )
    words = np.empty(len(topics), np.int32)
    words[np.argsort(topics, kind="stable")] = np.concatenate(list(by_topic)).clip(0, cumulative_phi.shape[1] - 1)
    block = Block(words, offsets_of(lengths))
    scalar.shuffle(*block, int(rng.integers(2**63)))
    return block


def generate(
    topics: Topics,
    size: Size,
    settings: Settings,
    rng: np.random.Generator,
    output: Path,
    inputs: list[Path],
    team: Team,
) -> int:
    """Write the folder, and return the number of tokens."""
    spell = speller(topics.vocabulary)
    cumulative_phi = np.ascontiguousarray(topics.phi().T)
    np.cumsum(cumulative_phi, 1, out=cumulative_phi)
    n_tokens = 0
    workspace = Workspace(output)
    with workspace.held(inputs, generated=True), workspace.publishing() as folder:
        machine.require_disk(folder, 2 * size.documents * size.length, "Ask for fewer documents.")
        writer = FolderWriter(folder, settings.tables, team)
        with writer.open("corpus.txt") as corpus, progress.bar("Drawing", " documents", size.documents) as advance:

            def parts() -> Iterator[probabilities.Part]:
                nonlocal n_tokens
                for rows in slabs(size.documents, 1 + int(max(size.length, topics.n_topics)) // 4):
                    theta = learner_for(topics.model).draw_theta(topics, rows.stop - rows.start, rng)
                    block = _draw_documents(theta, cumulative_phi, size.length, rng)
                    corpus.write(spell(block))
                    n_tokens += len(block.words)
                    advance(len(theta))
                    yield functools.partial(_numbered, rows, theta)

            writer.theta(parts(), size.documents, topics.n_topics)
        writer.topics(topics, Recipe())
        drawn_by = {"seed": settings.seed, "length": size.length}
        writer.manifest(
            Manifest.of(topics, generated=True, documents=size.documents, tokens=n_tokens, settings=drawn_by)
        )
    return n_tokens


def _numbered(rows: slice, theta: Array) -> tuple[list[str], Array]:
    return Labels().names(rows.start, rows.stop), theta
