"""Names from one model to the next. A name goes on only with the subject that it was given to."""

import contextlib
import datetime
import heapq
import json
from pathlib import Path
from typing import NamedTuple

from lda_cli.corpus import tables
from lda_cli.corpus.source import Source
from lda_cli.errors import InputError
from lda_cli.models.fitted import Fitted
from lda_cli.models.manifest import Manifest
from lda_cli.models.names import Signature, likeness, signatures_of
from lda_cli.runtime.progress import log, plural
from lda_cli.settings.limits import MAX_TOPICS
from lda_cli.store.disk import durable
from lda_cli.store.files import replacing
from lda_cli.store.folder import NAMES, SET_ASIDE, Folder, work_folder
from lda_cli.store.lock import locked
from lda_cli.store.names_file import NamesFile
lazy from lda_cli.store.reading import read_first_seen, read_model, read_topics

SAME_SUBJECT = 0.7  # the least likeness
MATCH_MARGIN = 0.1  # in cosine: by how much a match must exceed the alternatives, or the topic has split or merged
LISTED_NAMES = 5
LISTED_WORDS = 8


class Lost(NamedTuple):
    topic: int
    name: str
    signature: Signature  # empty if the old model is damaged
    notes: list[str]


def _run_of(record: Manifest) -> object:
    """Equal for runs that are bound to find the same topics."""
    return record.corpus and record.corpus.digest, record.fingerprints[-1:], record.parent


class _Earlier:
    """The names in a folder, and whatever can still be read of the model that they are for."""

    def __init__(self, path: Path, with_topics: bool = True) -> None:
        self.checksum: str | None = None
        self.run: object = None
        self.guided: list[str] = []
        self.signatures: dict[int, Signature] = {}
        self.first_seen: dict[tuple[int, str], Signature] = {}
        source = Source(path / NAMES)
        n_topics = MAX_TOPICS
        topics = None
        with contextlib.suppress(InputError), contextlib.closing(Folder(path)) as folder:
            source = folder.names or source
            n_topics = folder.manifest.topics
            self.checksum = folder.manifest.checksum
            self.run = _run_of(folder.manifest)
            self.guided = folder.manifest.guided
            self.first_seen = read_first_seen(folder)
            topics = read_topics(folder)[0] if with_topics else None
        self.file = NamesFile.read(source, n_topics)
        if topics:
            self.signatures = signatures_of(topics, [*self.file.names, *self.file.notes])

    def _successor(self, topic: int, record: Manifest) -> int | None:
        """The new topic that a run meant to be this one."""
        if topic < len(self.guided) and self.guided[topic] in record.guided:
            return record.guided.index(self.guided[topic])
        is_parent = record.parent is not None and record.parent.checksum == self.checksum
        return topic if is_parent or self.run == _run_of(record) else None

    def _find_unambiguous_match(self, topic: int, model: Fitted, new: dict[int, Signature]) -> int | None:
        """Return the free topic of an unrelated run that is much more like `topic` than any other pairing of either."""
        name = self.file.names.get(topic, "")
        signature = self.signatures.get(topic, {})
        (best, match), *others = heapq.nlargest(2, ((likeness(signature, new[number]), number) for number in new))
        other_names = (old for old in self.signatures if self.file.names.get(old, "").casefold() != name.casefold())
        alternatives = [value for value, _ in others]
        alternatives += (likeness(self.signatures[old], new[match]) for old in other_names)
        is_unambiguous = best >= max(SAME_SUBJECT, max(alternatives, default=0) + MATCH_MARGIN)
        is_free = match >= len(model.record.guided) and match not in self.file.notes
        is_unnamed = model.naming.given.get(match, name).casefold() == name.casefold()
        return match if is_unambiguous and is_free and is_unnamed else None

    def hand_on(self, model: Fitted) -> list[Lost]:
        """Give the model the names that still fit. The file's notes move with them."""
        record = model.record
        naming = model.naming
        new = signatures_of(model.topics, list(range(model.n_topics)))
        notes = self.file.notes
        self.file.notes = {}
        lost = []
        for topic in sorted(self.file.names.keys() | notes.keys()):
            name = self.file.names.get(topic, "")
            first = self.first_seen.get((topic, name), self.signatures.get(topic, {}))
            if (heir := self._successor(topic, record)) is None:
                heir = self._find_unambiguous_match(topic, model, new)
            was_guided = bool(record.guided) and self.guided[topic : topic + 1] == [name]  # and is named anew
            if heir is None or not (was_guided or likeness(first, new[heir]) >= SAME_SUBJECT):
                is_kept = was_guided or naming.given.get(topic) == name
                if topic in notes or not is_kept:
                    lost.append(Lost(topic, name, first, notes.get(topic, [])))
                continue
            if topic in notes:
                self.file.notes[heir] = notes[topic]
            if name and not was_guided and heir not in naming.changed:
                naming.given[heir] = name
                naming.first_seen[heir, name] = first
        return lost


def _described(lost: list[Lost]) -> str:
    names = ", ".join(
        f"'{name}' (topic {topic})" if name else f"topic {topic}'s note" for topic, name, *_ in lost[:LISTED_NAMES]
    )
    return f"{plural(len(lost), 'name')} that may no longer fit: {names}{', ...' * (len(lost) > LISTED_NAMES)}"


def check_names(output: Path) -> None:
    """Before a run, so that a slip in the file does not show only after it."""
    if (output / NAMES).is_file():
        _Earlier(output, with_topics=False)


def inherit_names(model: Fitted, unless_from: Path | None = None) -> None:
    """From the folder that it started from, which keeps its own."""
    path = Path(model.record.parent.path) if model.record.parent else None
    if path and path != unless_from and (path / NAMES).is_file() and (lost := _Earlier(path).hand_on(model)):
        log.warning(f"Set aside {_described(lost)}. They are still in {path / NAMES}.")


def _set_aside(lost: list[Lost], model: Fitted, earlier: bytes) -> bytes:
    """With the topic that is now most like each, if any is."""
    new = signatures_of(model.topics, list(range(model.n_topics)))
    lines = [] if earlier else [tables.line(["date", "topic", "name", "words", "now_like", "notes"])]
    for topic, name, signature, notes in lost:
        best, nearest = max((likeness(signature, other), number) for number, other in new.items())
        words = " ".join(list(signature)[:LISTED_WORDS])
        now_like = nearest if best >= SAME_SUBJECT else ""
        lines.append(tables.line([datetime.date.today(), topic, name, words, now_like, "; ".join(notes)]))
    return earlier + b"\n" * (earlier[-1:] not in b"\n") + "".join(lines).encode()


def write_names(model: Fitted, output: Path, folder: Path) -> str | None:
    """Into `folder`, which is about to replace `output`. Returns a warning to give once it has.

    A file that needs no change is not written, and so stays as the user had it.
    """
    earlier = _Earlier(output) if (output / NAMES).is_file() else None
    lost = earlier.hand_on(model) if earlier else []
    file = earlier.file if earlier else NamesFile()
    names = {topic: name for topic, name in enumerate(model.given_names) if name}
    if names != file.names or lost:
        with durable(folder / NAMES) as written:
            written.write(NamesFile(names, file.more_columns, file.notes).as_bytes())
    if not lost:
        return None
    already = (output / SET_ASIDE).read_bytes() if (output / SET_ASIDE).is_file() else b""
    with durable(folder / SET_ASIDE) as written:
        written.write(_set_aside(lost, model, already))
    return f"Set aside {_described(lost)}. See {SET_ASIDE} in the model's folder."


def first_seen_as_json(model: Fitted) -> bytes | None:
    kept = [[*key, words] for key, words in model.naming.first_seen.items() if model.naming.given.get(key[0]) == key[1]]
    return json.dumps(sorted(kept), ensure_ascii=False).encode() if kept else None


def rename(path: Path, topic: str, name: str) -> tuple[Fitted, list[int]]:
    """Change names.tsv. Returns the model, and the topics that were meant."""
    where = Folder(path).path
    with locked(work_folder(where.resolve()), where):  # or a retrain could put other topics under the name
        folder = Folder(where)
        model = read_model(folder)
        topics = model.set_name(topic, name)
        file = NamesFile.read(folder.names, model.n_topics) if folder.names else NamesFile()
        file.names = {topic: name for topic, name in enumerate(model.given_names) if name}
        with replacing(where / NAMES) as written:
            written.write(file.as_bytes())
    return model, topics
