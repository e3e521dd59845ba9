"""The names that people give topics, and what follows from them: topics that count as one, or not at all."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from lda_cli.errors import InputError, UsageError, suggest
from lda_cli.models.manifest import Manifest
from lda_cli.models.priors import DocumentPrior
from lda_cli.models.topics import Topics
from lda_cli.runtime.arrays import Array, offsets_of
from lda_cli.settings.kinds import Text, Whole, is_unicode, plain
from lda_cli.settings.limits import MAX_NAME_CHARACTERS

DISCARDED = "-"
TELLING_WORDS = 3
UNUSED = "(unused)"
SIGNATURE_WORDS = 100

Signature = dict[str, float]  # a topic's most telling words, with weights whose squares sum to 1


def tidy(name: str) -> str:
    return " ".join(name.split())


def telling_words(topics: Topics) -> list[str]:
    """What stands in for each topic's name."""
    return [" ".join(words) or UNUSED for words in topics.spell(topics.top(TELLING_WORDS, topics.relevance))]


def signatures_of(topics: Topics, chosen: list[int]) -> dict[int, Signature]:
    """By relevance, since common words can make the phi of any two topics alike."""
    top = topics.top(SIGNATURE_WORDS, topics.relevance)
    signatures = {}
    for topic in chosen:
        weights = topics.relevance(top[topic])[:, topic]
        weights = (weights / np.sqrt(weights @ weights)).round(6)
        signatures[topic] = dict(zip((topics.vocabulary[word] for word in top[topic]), weights.tolist(), strict=True))
    return signatures


def likeness(first: Signature, second: Signature) -> float:
    return math.fsum(weight * second.get(word, 0) for word, weight in first.items())


@dataclass
class Names:
    given: dict[int, str] = field(default_factory=dict)
    # Each topic as it was when it got its name, so that a slow drift shows too. By the topic's number and name.
    first_seen: dict[tuple[int, str], Signature] = field(default_factory=dict)
    changed: set[int] = field(default_factory=set)  # by `set_name`, which counts for more than a folder's file
    fault: InputError | None = None  # of the file. It stops only the commands that show names.


class Subjects(NamedTuple):
    """Topics as their names group them. Each subject goes by the number of its first topic."""

    members: list[list[int]]
    names: list[str]

    @staticmethod
    def of(given: list[str], shown: list[str]) -> Subjects:
        groups: dict[object, list[int]] = {}
        for topic, name in enumerate(given):
            if name != DISCARDED:
                groups.setdefault(name.casefold() or topic, []).append(topic)
        return Subjects(list(groups.values()), [shown[topics[0]] for topics in groups.values()])

    @property
    def numbers(self) -> list[int]:
        return [topics[0] for topics in self.members]

    def having(self, topics: list[int]) -> Subjects:
        """Those with any of these topics, in that order."""
        place_of = {topic: place for place, members in enumerate(self.members) for topic in members}
        places = dict.fromkeys(place_of[topic] for topic in topics if topic in place_of)
        return Subjects([self.members[place] for place in places], [self.names[place] for place in places])

    def as_topics(self, topics: Topics) -> Topics:
        """For listing their words. It has no theta."""
        alpha = DocumentPrior(self.merge(topics.alpha.values), len(self.members))
        counts = np.ascontiguousarray(self.merge(topics.counts))
        return replace(topics, counts=counts, alpha=alpha, shares=self.merge(topics.shares), regression=None)

    def merge(self, table: Array) -> Array:
        """From a column for each topic, to one for each subject."""
        order = [*topics for topics in self.members]
        if len(order) == len(self.members):
            return table if order == list(range(table.shape[-1])) else table[..., order]
        return np.add.reduceat(table[..., order], offsets_of(list(map(len, self.members)))[:-1], axis=-1)


class Named:
    """The part of a model that knows its topics by name."""

    record: Manifest
    topics: Topics
    naming: Names

    @property
    def n_topics(self) -> int:
        return self.topics.n_topics

    @property
    def given_names(self) -> list[str]:
        """By the user, or else by seeds and labels. A topic with no name has a blank."""
        if self.naming.fault:
            raise self.naming.fault
        names = dict(enumerate(self.record.guided)) | self.naming.given
        return [names.get(topic, "") for topic in range(self.n_topics)]

    @property
    def names(self) -> list[str]:
        """Each topic's name, or else its three most telling words."""
        given = self.given_names
        return (
            given
            if all(given)
            else [name or words for name, words in zip(given, telling_words(self.topics), strict=True)]
        )

    def set_name(self, topic: int | str, name: str) -> list[int]:
        """Name a topic, or all that have another name. A blank takes the name away. Returns their numbers."""
        name = tidy(Text().checked("name", name))
        if len(name) > MAX_NAME_CHARACTERS or not is_unicode([name]) or "\0" in name:
            raise UsageError(f"A name must be valid text of at most {MAX_NAME_CHARACTERS} characters.")
        numbers = self.topic_numbers([topic])
        self.naming.changed.update(numbers)
        for number in numbers:
            self.naming.given.pop(number, None)
        self.naming.given |= dict.fromkeys(numbers if name else (), name)
        return numbers

    def _numbers_for(self, topic: int | str) -> list[int]:
        """Digits are a topic's number, if there is such a topic."""
        if not isinstance(topic, str):
            return [Whole(0, self.n_topics - 1).checked("topic", plain(topic))]
        is_number = re.fullmatch(r"\s*-?[0-9]{1,9}\s*", topic)
        if is_number and 0 <= int(topic) < self.n_topics:
            return [int(topic)]
        names = self.names
        if named := [number for number, name in enumerate(names) if name.casefold() == tidy(topic).casefold()]:
            return named
        if is_number:
            raise UsageError(f"There is no topic {int(topic)}: a topic must be from 0 to {self.n_topics - 1}.")
        raise UsageError(f"No topic is named '{topic}'.{suggest(topic, names) or ' lda topics lists them.'}")

    def topic_numbers(self, chosen: Iterable[int | str] = ()) -> list[int]:
        """The topics that are chosen by number or name, or all of them."""
        return [*self._numbers_for(topic) for topic in chosen] or list(range(self.n_topics))

    def subjects(self, chosen: Iterable[int | str] = ()) -> Subjects:
        subjects = Subjects.of(self.given_names, self.names).having(self.topic_numbers(chosen))
        if not subjects.members:
            raise UsageError(f"No topic is left: those named '{DISCARDED}' are discarded.")
        return subjects
