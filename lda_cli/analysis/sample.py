"""The documents that `lda effects` is about, and which of them the model was trained on."""

import contextlib
import functools
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from lda_cli.analysis import unshrunk
from lda_cli.analysis.groups import get_column_loaders, table_of
from lda_cli.analysis.recognition import NO_MATCH, DocumentIndex, find_copies, index_training_documents
from lda_cli.corpus import formats
from lda_cli.corpus.chunks import Labels
from lda_cli.corpus.content_keys import compute_content_keys
from lda_cli.corpus.corpus import Tokens, digest_of
from lda_cli.corpus.formats import Documents
from lda_cli.errors import InputError, UsageError
from lda_cli.models.fitted import Fitted
from lda_cli.runtime.arrays import Array, Block
from lda_cli.runtime.progress import log, plural
from lda_cli.runtime.spool import Spool
from lda_cli.runtime.threads import Team
from lda_cli.settings import Applying, Cleaning, Reading
from lda_cli.variables.label_sets import label_sets
from lda_cli.variables.table import Table


class Sample:
    """Without `documents`, it is the training corpus."""

    def __init__(
        self, model: Fitted, documents: Documents, reading: Reading, cleaning: Cleaning, applying: Applying
    ) -> None:
        self._model = model
        self._team = Team(applying.threads)
        self._was_named = documents is not None
        paths = model.corpus_paths
        if documents is not None:
            self._read(documents, reading, cleaning, applying)
        elif reading.metadata and not paths:
            raise UsageError(f"{model.name} was not trained on a file. Name the corpus too.")
        elif reading.metadata:
            self._read(paths, reading, cleaning, applying)
        elif paths and all(path.exists() for path in paths) and not model.are_training_files(paths):
            log.warning(f"{formats.name_of(paths)} has changed since the model was trained, and is read as it is now.")
            self._read(paths, model.reading_for(reading, same_file=True), cleaning, applying)
        else:
            self.table = table_of(model)
            self.in_passages = model.is_in_passages
            self.blocks = model.training_text([], reading)
            self._is_training_corpus = True

    def _read(self, documents: Documents, reading: Reading, cleaning: Cleaning, applying: Applying) -> None:
        model = self._model
        metadata = reading.metadata
        reading = model.reading_for(
            replace(reading, metadata=None), model.are_training_files(formats.paths_of(documents))
        )
        if reading.metadata and not metadata:  # the model has its columns, and --id-column may be about it
            reading = replace(reading, id_column=None)
        text = model.read(documents, replace(reading, metadata=metadata), cleaning)
        self.blocks = blocks = Spool(Block)
        self.in_passages = False
        labels = Labels()
        lengths = []
        for part in text:
            blocks.append(part.block)
            labels.extend(part.labels, part.first, part.block.n_documents)
            lengths.append(part.block.lengths)
            self.in_passages |= part.n_passages is not None
        if not text.known:
            raise InputError(text.name, "no document has a word that the model knows.")
        text.judge(applying.max_unknown, if_empty="got no part in this")
        self._is_training_corpus = model.was_trained_on(digest_of(model.topics.vocabulary, blocks))
        if self._is_training_corpus:
            labels.metadata = model.documents.labels.metadata | labels.metadata
        loaders = get_column_loaders(model) if self._is_training_corpus else None
        self.table = Table(labels, np.concatenate(lengths), text.name, loaders=loaders)

    @functools.cached_property
    def content_keys(self) -> Array:
        """uint64 (documents): equal for documents with equal bags of words."""
        return compute_content_keys(self.blocks)

    @functools.cached_property
    def _training_text(self) -> Iterable[Block] | None:
        if self._is_training_corpus:
            return self.blocks
        with contextlib.suppress(InputError, UsageError):
            return self._model.training_text([], Reading())
        return None

    @functools.cached_property
    def _training_index(self) -> DocumentIndex:
        return index_training_documents(self._model)

    @functools.cached_property
    def training_rows(self) -> Array:
        """(documents): the row of the training document that each is, or NO_MATCH."""
        if self._is_training_corpus:
            return np.arange(len(self.table.lengths))
        documents = DocumentIndex(self.table.labels, self.table.lengths, self.content_keys)
        rows = find_copies(self._training_index, documents)
        if self._training_index.keys is None:
            seen = plural(np.count_nonzero(rows != NO_MATCH), "training document")
            log.info(f"The training corpus is not at hand. By their ids and lengths, these include {seen}.")
        return rows

    def usable(self) -> Array:
        """A mask. A document whose label shaped the topics seems to have more of that topic than it does."""
        model = self._model
        column = model.record.settings.get("label_column")
        if not column:
            return np.ones(len(self.table.lengths), bool)
        has_label = label_sets(table_of(model), column).are_labelled
        labelled = has_label[self.training_rows] & (self.training_rows != NO_MATCH)
        cause = "whose labels shaped the topics, which would overstate any effect"
        if (self.training_rows == NO_MATCH).all() and self._training_index.keys is None:
            doubt = f"Without the corpus as it was, nothing tells these from the training documents {cause}."
            if not self._was_named:
                raise UsageError(f"{doubt} If all are new, name them: lda effects {model.name} CORPUS.")
            log.warning(f"{doubt} They are taken to be new.")
        if 2 * np.count_nonzero(labelled) > np.count_nonzero(self.table.lengths):
            advice = f"Run lda effects {model.name} OTHER-CORPUS, or train without --label-column."
            raise UsageError(f"Most of these are training documents {cause}. {advice}")
        if labelled.any():
            log.warning(f"Left out {plural(labelled.sum(), 'training document')} {cause}.")
        return ~labelled

    def shares(self) -> Array:
        """Unshrunk, as (documents, topics)."""
        model = self._model
        rows = self.training_rows
        seen = rows != NO_MATCH
        if self._is_training_corpus:
            return unshrunk.of_training_documents(model, self.blocks, rows, self._team)
        shares = unshrunk.of_new_documents(model.topics, self.blocks, self._team)
        if seen.any() and self._training_text is not None:
            every_row = np.arange(model.record.documents)
            shares[seen] = unshrunk.of_training_documents(model, self._training_text, every_row, self._team)[rows[seen]]
        elif seen.any():
            blocks = Tokens(model.topics.word_counts(), self.table.lengths, self.blocks).chosen_blocks(seen)
            shares[seen] = unshrunk.of_training_documents(model, blocks, rows[seen], self._team)
        return shares
