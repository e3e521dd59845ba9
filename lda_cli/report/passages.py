"""The documents that the page shows: each with its metadata, its mix of topics, and its words' topics."""

import itertools
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from lda_cli.analysis.excerpts import EXCERPT_CHARACTERS, read_excerpts, shortened
from lda_cli.analysis.groups import table_of
from lda_cli.analysis.training_corpus import TrainingCorpus
from lda_cli.models.fitted import Fitted
from lda_cli.models.names import Subjects
from lda_cli.report.examples import choose_examples, n_examples
from lda_cli.report.spans import SpanFinder
from lda_cli.runtime.arrays import Array

SIZES = (10_000, 7500, 5000, 3000, 2000, 1500, 1000, 500, EXCERPT_CHARACTERS)  # of a text: the first at which all fit
READ_CHARACTERS = 20_000_000  # with many topics, to read every example at the full size would only waste memory
MARKED_BYTES = 1.35  # for each byte of text
ENTRY_BYTES = 200  # besides its text
DETAIL_CHARACTERS = 80
MIXED_TOPICS = 5
LEAST_MIXED = 0.05
OTHER = -1  # a topic outside the document's listed mix
LEAST_TOKENS = 0.25  # in a document, for a topic to be given any of its words


class Passages(NamedTuple):
    documents: list[list[dict[str, Any]]]  # for each subject
    characters: int  # the most that a text has here, or 0 if there are none


class _Document(NamedTuple):
    row: int
    theta: Array
    shares: Array  # of the subjects


def _documents(model: Fitted, subjects: Subjects, rows: Collection[int]) -> Iterator[_Document]:
    wanted = np.array(sorted(rows), int)
    for documents, theta in model.theta_slabs():
        here = wanted[slice(*np.searchsorted(wanted, (documents.start, documents.stop)))]
        own = theta[here - documents.start]
        yield from map(_Document, here.tolist(), own, subjects.merge(own), strict=True)


def _mix(shares: Array, own: int) -> list[int]:
    """The subject that the document stands for, and then its largest others."""
    others = [other for other in np.flatnonzero(shares >= LEAST_MIXED).tolist() if other != own]
    return [own, *sorted(others, key=lambda other: -shares[other])][:MIXED_TOPICS]


class _Marker:
    """Gives each word of a text the subject that most likely produced it: the largest theta_dk phi_kw."""

    def __init__(self, model: Fitted, subjects: Subjects) -> None:
        self._topics = model.topics
        self._finder = SpanFinder(model.recipe, model.topics.vocabulary)
        self._n_subjects = len(subjects.members)
        self._subject_of = np.arange(model.n_topics) + self._n_subjects  # a discarded topic stays apart
        for subject, members in enumerate(subjects.members):
            self._subject_of[members] = subject

    def _likeliest(self, words: Array, theta: Array, length: int) -> Array:
        topics = self._topics
        present = np.flatnonzero(theta >= min(theta.max(), LEAST_TOKENS / length))
        smoothed = topics.counts[np.ix_(words, present)] / topics.samples + topics.beta.each[words, None]
        subjects, columns = np.unique(self._subject_of[present], return_inverse=True)
        merging = np.eye(len(subjects))[columns]
        return subjects[((smoothed * (theta / topics.sizes)[present]) @ merging).argmax(1)]

    def marks(self, text: str, theta: Array, length: int, mix: list[int]) -> list[int]:
        """Three numbers for each run of words: the characters skipped, its own characters, and its place in `mix`."""
        spans = self._finder.spans(text)
        subjects = self._likeliest(np.array([word for _, _, word in spans], int), theta, length)
        place_of = {subject: place for place, subject in enumerate(mix)}
        marks: list[int] = []
        done = 0
        for (start, end, _), subject in zip(spans, subjects.tolist(), strict=True):
            place = place_of.get(subject, OTHER)
            if marks and marks[-1] == place and text[done:start] in ("", " "):
                marks[-2] += end - done
            else:
                marks += start - done, end - start, place
            done = end
        return marks


def _size_for(texts: list[str], longest: int, room: int) -> int:
    def weight(size: int) -> float:
        return sum(ENTRY_BYTES + MARKED_BYTES * len(text[:size].encode()) for text in texts)

    return next((size for size in SIZES if size <= longest and weight(size) <= room), SIZES[-1])


def passages(model: Fitted, subjects: Subjects, columns: list[str], with_text: bool, room: int) -> Passages:
    """Of the metadata, only `columns` go into the page. The texts are cut to fit in about `room` bytes."""
    longest = int(np.clip(READ_CHARACTERS // (n_examples(subjects) * len(subjects.members)), SIZES[-1], SIZES[0]))
    corpus = TrainingCorpus(model)

    def read_texts(rows: Iterable[int]) -> dict[int, str]:
        excerpts = read_excerpts(corpus, rows, 2 * longest) if with_text else {}
        return {row: excerpt.text for row, excerpt in excerpts.items()}

    chosen, texts = choose_examples(model, subjects, read_texts)
    size = _size_for([texts.get(row, "") for row in itertools.chain(*chosen)], longest, room)
    marker = _Marker(model, subjects) if texts else None
    labels = model.documents.labels
    lengths = model.documents.lengths
    table = table_of(model)

    def describe(document: _Document, subject: int) -> dict[str, Any]:
        row, theta, shares = document
        mix = _mix(shares, subject)
        cells = ((column, shortened(table.get_cells(column)[row], DETAIL_CHARACTERS)) for column in columns)
        entry = {
            "id": labels.names(row, row + 1)[0],
            "details": [(column, cell) for column, cell in cells if cell],
            "tokens": int(lengths[row]),
            "mix": [(other, round(shares[other], 3)) for other in mix],
        }
        if marker and row in texts:
            whole = unicodedata.normalize("NFC", texts[row])
            text = shortened(whole, size)
            entry |= {"text": text, "isCut": text != whole, "marks": marker.marks(text, theta, lengths[row], mix)}
        return entry

    subjects_of: dict[int, list[int]] = {}
    for subject, rows in enumerate(chosen):
        for row in rows:
            subjects_of.setdefault(row, []).append(subject)
    entries = {
        (document.row, subject): describe(document, subject)
        for document in _documents(model, subjects, subjects_of)
        for subject in subjects_of[document.row]
    }
    of_topic = [[entries[row, subject] for row in rows] for subject, rows in enumerate(chosen)]
    return Passages(of_topic, size if texts else 0)
