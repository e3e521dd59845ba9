"""How well a model predicts documents that it has not seen."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from lda_cli._native import padded, vector
from lda_cli.models import learner_for
from lda_cli.models.topics import Topics
from lda_cli.runtime.arrays import Array, Block
from lda_cli.runtime.threads import Team


class HeldOut(NamedTuple):
    log_likelihood: float
    scored_tokens: int

    @property
    def perplexity(self) -> float:
        return math.exp(-self.log_likelihood / self.scored_tokens)


def halves(block: Block, seed: int) -> tuple[Block, Block]:
    block = block.shuffled(seed)
    second = (np.arange(len(block.words)) - block.offsets[block.owners()]) % 2 == 1
    return block.keep(~second).sorted(), block.keep(second)


def padded_theta(topics: Topics, block: Block, seed: int) -> Array:
    """As the kernels want it."""
    theta = np.zeros((block.n_documents, padded(topics.n_topics)), np.float32)
    theta[:, : topics.n_topics] = learner_for(topics.model).infer(topics, block, seed)
    return theta


def completion_probabilities(topics: Topics, seen: Block, hidden: Block, seed: int) -> Array:
    """The probability of each hidden token, under the topic mix of the seen ones."""
    return vector.token_probabilities(*hidden, padded_theta(topics, seen, seed), topics.kernel_phi)


def _each_part[Scored](
    work: Callable[[Topics, Block], Scored],
    topics: Topics,
    blocks: Iterable[Block],
    team: Team,
    covariates: Array | None = None,
) -> list[Scored]:
    def parts() -> Iterator[tuple[Array | None, Block]]:
        first = 0
        for part in (*block.parts(topics.n_topics) for block in blocks):
            yield None if covariates is None else covariates[first : first + part.n_documents], part
            first += part.n_documents

    topics.prepare_kernels()
    return list(team.map(lambda part: work(topics.given(part[0]), part[1]), parts()))


def completion_by_document(topics: Topics, blocks: Iterable[Block], team: Team, seed: int) -> tuple[Array, Array]:
    """Each document's log-likelihood of its hidden half, and the tokens in that."""

    def complete(topics: Topics, block: Block) -> tuple[Array, Array]:
        seen, hidden = halves(block, seed)
        logs = np.log(completion_probabilities(topics, seen, hidden, seed))
        return np.bincount(hidden.owners(), logs, block.n_documents), hidden.lengths

    logs, tokens = zip(*_each_part(complete, topics, blocks, team), strict=True)
    return np.concatenate(logs), np.concatenate(tokens)


def held_out(
    topics: Topics,
    blocks: Iterable[Block],
    team: Team,
    seed: int = 0,
    estimator: str = "completion",
    particles: int = 10,
    resample: bool = False,
    covariates: Array | None = None,
) -> HeldOut:
    def complete(topics: Topics, block: Block) -> HeldOut:
        probabilities = completion_probabilities(topics, *halves(block, seed), seed)
        return HeldOut(float(np.log(probabilities).sum()), len(probabilities))

    def left_to_right(topics: Topics, block: Block) -> HeldOut:
        estimate = learner_for(topics.model).left_to_right(topics, block.shuffled(seed), seed, particles, resample)
        return HeldOut(estimate, len(block.words))

    scores = _each_part(complete if estimator == "completion" else left_to_right, topics, blocks, team, covariates)
    return HeldOut(math.fsum(score.log_likelihood for score in scores), sum(score.scored_tokens for score in scores))
