"""Where a retrain begins."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from lda_cli.corpus.corpus import Corpus
from lda_cli.errors import InputError, UsageError
from lda_cli.models.learner import Parent
from lda_cli.models.manifest import ParentRecord
from lda_cli.models.priors import DocumentPrior
from lda_cli.models.topics import Topics
from lda_cli.run.request import Request
from lda_cli.run.resolution import EarlierModel
from lda_cli.runtime.arrays import Array
from lda_cli.runtime.progress import log, plural
from lda_cli.settings import Cleaning, Settings
from lda_cli.store.folder import MANIFEST, Folder
lazy from lda_cli.store.mallet import MalletState
lazy from lda_cli.store.reading import read_assignments, read_stability, read_topics

SURGE = 4  # a word this many times commoner than before is news
NEWS_DOCUMENTS = 5  # this many documents that are mostly news make a subject


def _make_room(topics: Topics, corpus: Corpus, old_tokens: int, n_guided: int) -> None:
    """Hand the smallest free topic to a new subject, if that has at least half as many tokens.

    Left to itself, the sampler would hide the subject in a neighbour: a topic with no tokens attracts none.
    """
    growth = max(1, corpus.n_tokens / max(old_tokens, 1)) / topics.samples
    surging = corpus.word_counts > SURGE * growth * topics.counts.sum(1, dtype=float)
    news = np.zeros(corpus.n_words)
    documents = 0
    for block in corpus.blocks:
        fresh = block.keep(surging[block.words])
        mostly = (2 * fresh.lengths > block.lengths) & (fresh.lengths > 2)
        np.add.at(news, fresh.words[mostly[fresh.owners()]], 1)
        documents += int(mostly.sum())
    sizes = growth * topics.counts.sum(0, dtype=float)
    sizes[:n_guided] = np.inf
    smallest = np.arange(topics.n_topics) == sizes.argmin()
    if topics.n_topics > 1 and documents >= NEWS_DOCUMENTS and 2 * news.sum() > sizes.min():
        log.info(f"A new subject appeared, and takes over topic {sizes.argmin()}, the smallest.")
        alpha = topics.alpha.values
        topics.counts[:, smallest] = news[:, None] * topics.samples
        topics.alpha = DocumentPrior(np.where(smallest, alpha.mean(), alpha), topics.n_topics)
        topics.shares = np.where(smallest, topics.shares.mean(), topics.shares)


class Origin:
    """Topics that a run starts from, or is measured against."""

    def __init__(self, path: Path, topics: Topics, checksum: str | None) -> None:
        self.path = path
        self.topics = topics
        self.record = ParentRecord(str(path.resolve()), checksum)
        self.stability: Array | None = None
        self.guided: list[str] = []
        self.options: EarlierModel | None = None

    def __str__(self) -> str:
        return f"{self.topics.model} with {plural(self.topics.n_topics, 'topic')}"

    def fits(self, settings: Settings) -> bool:
        return self.topics.model == settings.model and settings.topics in (None, self.topics.n_topics)

    def suits(self, guided: list[str]) -> bool:
        """Whether its first topics are those that a run's seeds and labels name."""
        return not guided or list(map(str.casefold, guided)) == list(map(str.casefold, self.guided))

    def require_suits(self, guided: list[str]) -> None:
        if not self.suits(guided):
            raise UsageError(
                f"--init-from {self.path} has other seeded or labelled topics, so it cannot start this run."
            )

    def parent_for(self, corpus: Corpus, request: Request) -> Parent:
        if set(self.topics.vocabulary).isdisjoint(corpus.vocabulary):
            raise InputError(self.path, f"it shares no word with {corpus.name}, so it cannot start this run.")
        return Parent(self.topics.over(corpus.vocabulary))

    def close(self) -> None:
        """Let go of any files, which some file systems cannot replace while they are open."""


class FolderOrigin(Origin):
    def __init__(self, folder: Folder, whole: bool = True) -> None:
        """Of a folder that is not `whole`, only the topics are used."""
        topics, self._recipe = read_topics(folder)
        super().__init__(folder.path, topics, folder.manifest.checksum)
        self._folder = folder
        self._whole = whole
        self.guided = folder.manifest.guided
        if whole and folder.manifest.has_adjusted_stability:
            self.stability = read_stability(folder)
        self._cleaning = Cleaning.of(folder.manifest.settings)
        self.options = EarlierModel.from_manifest(folder.path, folder.manifest, self._recipe)

    def _cleaned_alike(self, corpus: Corpus, cleaning: Cleaning) -> bool:
        def without_lists(options: Cleaning) -> Cleaning:
            return replace(options, tokenize=bool(options.tokenize), stopwords=())

        same_lists = self._recipe.stop_list == corpus.recipe.stop_list
        return same_lists and without_lists(self._cleaning) == without_lists(cleaning)

    def parent_for(self, corpus: Corpus, request: Request) -> Parent:
        topics = super().parent_for(corpus, request).topics
        manifest = self._folder.manifest
        same_corpus = manifest.corpus is not None and manifest.corpus.digest == corpus.digest
        if same_corpus and request.settings.label_column:  # a token's old topic may now be ruled out
            return Parent(topics)
        if same_corpus and self._whole and (assignments := read_assignments(self._folder)):
            return Parent(topics, assignments)
        if self._cleaned_alike(corpus, request.cleaning):  # or words that were only pruned would look new
            _make_room(topics, corpus, manifest.tokens, len(self.guided) * request.settings.names_topics)
        return Parent(topics)

    def close(self) -> None:
        self._folder.close()


class MalletOrigin(Origin):
    def __init__(self, path: Path) -> None:
        self._state = MalletState(path)
        super().__init__(path, self._state.topics, self._state.checksum)
        if any(word[-1] in ",." and word[-3:-1].isalpha() for word in self.topics.vocabulary):  # untokenized prose
            self.options = EarlierModel(path, requested={}, resolved={"tokenize": False}, is_prose=False)

    def parent_for(self, corpus: Corpus, request: Request) -> Parent:
        topics = super().parent_for(corpus, request).topics
        if (assignments := self._state.assignments_for(corpus)) is not None:
            return Parent(topics, assignments)
        cause = f"its tokens are not those of {corpus.name} as this run cleans it"
        if request.settings.iterations == 0:
            advice = "Give the corpus as MALLET had it, or leave out -n 0 to start from the state's topics."
            raise InputError(self.path, f"{cause}, so it cannot be brought over unchanged. {advice}")
        log.warning(f"{self.path}: {cause}, so this run starts from its topics alone.")
        return Parent(topics)


def open_origin(path: Path) -> Origin:
    """A model folder or a MALLET state file."""
    if not path.exists():
        raise InputError(path, "no such model folder or MALLET state file.")
    return FolderOrigin(Folder(path)) if path.is_dir() or path.name == MANIFEST else MalletOrigin(path)


def named_origin(request: Request) -> Origin | None:
    """What --init-from names."""
    if request.running.init_from is None:
        return None
    origin = open_origin(request.running.init_from)
    if not origin.fits(request.settings):
        raise UsageError(f"--init-from {origin.path} is {origin}. --model and -k must match.")
    return origin


def with_topic_count(request: Request, origin: Origin | None) -> Request:
    """Return the request with the origin's number of topics, if there is an origin."""
    if origin is None:
        return request
    return replace(request, settings=replace(request.settings, topics=origin.topics.n_topics))
