"""A model of chunks, seen with their sources as its documents."""

from collections.abc import Iterator
from dataclasses import replace

from lda_cli.corpus import passages
from lda_cli.errors import UsageError
from lda_cli.models.fitted import Fitted, TrainingDocuments
from lda_cli.runtime.arrays import Array, offsets_of, take_from


class RolledUp(Fitted):
    """For reading only. It has no rows of counts, so it cannot be saved."""

    def __init__(self, model: Fitted) -> None:
        if not model.is_in_passages:
            raise UsageError(f"--roll-up means nothing for {model.name}, which was trained without --chunk.")
        labels, self.n_passages = passages.sources_of(model.documents.labels)
        lengths = passages.sum_by_source(model.documents.lengths, self.n_passages)
        keys = model.documents.content_keys
        keys = None if keys is None else passages.sum_by_source(keys, self.n_passages)
        history = model.history._replace(documents=TrainingDocuments(labels, lengths, (), None, keys))
        super().__init__(
            replace(model.record, documents=len(lengths)), model.topics, model.recipe, history, model.path, model.naming
        )
        self.passage_model = model
        self.corpus_copy = model.corpus_copy
        first_rows = offsets_of(self.n_passages)[:-1].tolist()
        for column, cells in model.documents.unstored_metadata.items():
            self.documents.unstored_metadata[column] = [cells[row] for row in first_rows]

    @property
    def is_in_passages(self) -> bool:
        return False

    def theta_slabs(self) -> Iterator[tuple[slice, Array]]:
        take = take_from((theta.ravel() for _, theta in self.passage_model.theta_slabs()), float)
        for sources, rows in passages.source_slabs(self.n_passages, self.n_topics):
            lengths = self.passage_model.documents.lengths[rows]
            theta = take(len(lengths) * self.n_topics).reshape(len(lengths), self.n_topics)
            yield sources, passages.roll_up(theta, lengths, self.n_passages[sources])


def viewed(model: Fitted, roll_up: bool) -> Fitted:
    return RolledUp(model) if roll_up else model
