"""A model's scores on documents that it has not seen. docs/commands.md defines each."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from lda_cli.analysis.coherence import coherence, diversity, exclusivity
from lda_cli.analysis.heldout import held_out
from lda_cli.analysis.inference import parts_for
from lda_cli.analysis.recognition import (
    MIN_UNIQUE_TOKENS,
    NO_MATCH,
    DocumentIndex,
    find_copies,
    find_unique_keys,
    index_training_documents,
)
from lda_cli.corpus import passages
from lda_cli.corpus.chunks import Labels
from lda_cli.corpus.content_keys import compute_content_keys
from lda_cli.corpus.new_text import NewText
from lda_cli.corpus.recipe import Cleaned
from lda_cli.errors import InputError
from lda_cli.models.fitted import Fitted
from lda_cli.runtime.arrays import Array, Block
from lda_cli.runtime.progress import log, plural
from lda_cli.runtime.spool import Spool
from lda_cli.runtime.threads import Team
from lda_cli.settings import Applying, Scoring

PARTICLES = 10
MAX_CHANCE_RATE = 0.9  # of repeats among short documents, or a corpus that is all copies could never be recognised
MAX_LONG_COPY_SHARE = 0.01  # of the documents: more long copies than this count, however many short ones recur
CHANCE_DEVIATIONS = 3  # standard deviations by which the count of repeats must exceed its expectation


def _notes(scoring: Scoring) -> dict[str, str]:
    estimator = "document completion" if scoring.estimator == "completion" else scoring.estimator
    span = f"{scoring.window}-token windows" if scoring.window else "documents"
    return {
        "perplexity": f"lower is better; {estimator}",
        "coherence": f"higher is better; NPMI of the top {scoring.top} words in {span}",
        "umass": "higher is better; UMass coherence",
        "exclusivity": "higher is better; the top words' probability that is the topic's own",
        "diversity": "higher is better; distinct words among the top words",
        "training_documents": "documents with the same words as a training document",
    }


def _has_training_word_counts(model: Fitted, blocks: Iterable[Block]) -> bool:
    counts = np.zeros(model.topics.n_words)
    for block in blocks:
        np.add.at(counts, block.words, 1.0)
    return np.allclose(counts, model.topics.word_counts(), rtol=1e-3, atol=0.1)


def _compute_training_keys(model: Fitted, part: Cleaned) -> Array:
    """Return the key that each document would have in the model: its source's, if only `evaluate` cut it up."""
    if part.n_passages is None or model.is_in_passages:
        return compute_content_keys([part.block])
    return np.repeat(compute_content_keys([passages.uncut(part.block, part.n_passages)]), part.n_passages)


def _exceeds_chance(training: DocumentIndex, lengths: Array, is_copy: Array) -> bool:
    """Return whether more documents repeat a training document than new ones of these lengths would.

    A short text such as "card declined" recurs by chance, about as often as it recurs within the training corpus.
    """
    if training.keys is None or np.mean(is_copy & (lengths >= MIN_UNIQUE_TOKENS)) > MAX_LONG_COPY_SHARE:
        return bool(is_copy.any())
    is_repeated = ~find_unique_keys(training.keys)
    bins = training.lengths.clip(max=MIN_UNIQUE_TOKENS)
    repeated, totals = (np.bincount(bins, weights, MIN_UNIQUE_TOKENS + 1) for weights in (is_repeated, None))
    rates = (repeated / np.maximum(totals, 1)).clip(max=MAX_CHANCE_RATE)
    expected = rates[lengths[(lengths > 0) & (lengths < MIN_UNIQUE_TOKENS)]].sum()
    return bool(is_copy.sum() > expected + CHANCE_DEVIATIONS * np.sqrt(expected))


def _check_overlap(model: Fitted, name: str, documents: DocumentIndex, blocks: Iterable[Block]) -> tuple[int, bool]:
    """Return how many documents have a training document's words, and whether most do. Warn if that is not chance."""
    if model.trained is None:
        return 0, False
    lengths = documents.lengths
    training = index_training_documents(model)
    is_copy = find_copies(training, documents) != NO_MATCH
    if training.keys is None and _has_training_word_counts(model, blocks):  # the whole corpus, in any order
        is_copy = lengths > 0
    copy_count = int(is_copy.sum())
    summary = f"{name}: {copy_count:,} of {plural(len(lengths), 'document')} also in the training corpus"
    if not _exceeds_chance(training, lengths, is_copy):
        if copy_count:
            log.info(f"{summary}, which is as often as such short texts recur by chance.")
        return copy_count, False
    log.warning(f"{summary}, so the perplexity is lower than new text would get.")
    return copy_count, 2 * copy_count > int(np.count_nonzero(lengths))


def evaluate(model: Fitted, text: NewText, scoring: Scoring, applying: Applying) -> dict[str, Any]:
    topics = model.topics
    team = Team(applying.threads)
    blocks = Spool(Block)
    encoded = []
    needs_ids = model.trained is not None and model.documents.content_keys is None
    ids: list[str] = []
    keys = []
    for part in parts_for(topics, text, applying):
        ids += part.names() if needs_ids else []
        keys.append(_compute_training_keys(model, part))
        blocks.append(part.block)
        encoded += [] if part.covariates is None else [part.covariates]
    covariates = np.concatenate(encoded) if encoded else None
    particles = scoring.particles or PARTICLES
    score = held_out(topics, blocks, team, applying.seed, scoring.estimator, particles, scoring.resample, covariates)
    if not score.scored_tokens:
        raise InputError(text.name, "nothing to score: no document has two words that the model knows.")
    text.judge(applying.max_unknown)
    documents = DocumentIndex(
        Labels(ids or None), np.concatenate([block.lengths for block in blocks]), np.concatenate(keys)
    )
    overlap_count, is_training_corpus = _check_overlap(model, text.name, documents, blocks)

    top = topics.top(scoring.top)
    in_documents = coherence(top, topics.n_words, blocks, team)
    in_windows = coherence(top, topics.n_words, blocks, team, scoring.window) if scoring.window else in_documents
    used = ~topics.unused | topics.unused.all()  # an unused topic's top words are only the corpus's commonest
    shares = np.zeros(topics.n_topics)
    shares[used] = diversity(top[used])
    by_topic = {
        "coherence": in_windows.npmi,
        "umass": in_documents.umass,
        "exclusivity": exclusivity(topics, top),
        "diversity": shares,
    }
    rows = [
        {
            "topic": topic,
            **{measure: float(values[topic]) if used[topic] else None for measure, values in by_topic.items()},
            "words": words,
            "name": name,
        }
        for topic, (words, name) in enumerate(zip(topics.spell(top), model.names, strict=True))
    ]
    return {
        "perplexity": score.perplexity,
        **{name: float(values[used].mean()) for name, values in by_topic.items()},
        "documents": text.documents,
        "tokens": text.known,
        "unknown_tokens": text.unknown,
        **score._asdict(),
        "estimator": scoring.estimator,
        "training_corpus": is_training_corpus,
        "training_documents": overlap_count,
        "notes": _notes(scoring),
        "topics": rows,
    }
