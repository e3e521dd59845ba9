"""Everything that the page for one model shows, as data for its scripts. Topics there are `Subjects`."""

from pathlib import Path
from typing import Any, NamedTuple

from lda_cli.analysis.groups import table_of
from lda_cli.errors import UsageError
from lda_cli.models.fitted import Fitted
from lda_cli.models.names import DISCARDED, Subjects
from lda_cli.models.rolled_up import viewed
from lda_cli.report import quality
from lda_cli.report.groups import effects_of, trend_of
from lda_cli.report.likeness import Likeness
from lda_cli.report.methods import listed_settings, methods
from lda_cli.report.passages import passages
from lda_cli.report.render import charting_script, render, rounded, weight_of
from lda_cli.report.words import Words
from lda_cli.settings import Grouping, Reading
from lda_cli.settings.limits import MAX_NAME_CHARACTERS

MOST_TOPICS = 5000
PAGE_BYTES = 7_700_000  # small enough to mail. Texts get what the rest leaves of it.
LEAST_ROOM = 1_000_000
MOST_SEEDS = 60  # that are listed for a topic. A prefix can match thousands.
MODELS = {"lda": "LDA", "plsa": "PLSA", "mixture": "Mixture", "unigram": "Unigram"}


class Contents(NamedTuple):
    """What the user wants on the page."""

    grouping: Grouping
    show: tuple[str, ...]  # each is a column, or several with commas between them
    with_text: bool
    roll_up: bool


def _shown_columns(model: Fitted, show: tuple[str, ...]) -> list[str]:
    table = table_of(model)
    names = (name for item in show for name in ([item] if table.find(item) else item.split(",")))
    return list(map(table.column, names))


def _identities(model: Fitted, subjects: Subjects, words: Words) -> list[dict[str, Any]]:
    """What each subject is called, and where it came from."""
    record = model.record
    given = model.given_names
    defaults = record.guided + words.stand_ins(model.topics)[len(record.guided) :]

    def identity(members: list[int]) -> dict[str, Any]:
        guides = [record.guided[topic] for topic in members if topic < len(record.guided)]
        seeds = [word for guide in guides for word in record.seeded.get(guide, []) if words.is_public(word)]
        return {
            "members": members,
            "name": given[members[0]],
            "defaultName": defaults[members[0]],
            "isGuided": bool(guides),
            "seeds": seeds[:MOST_SEEDS],
            "moreSeeds": len(seeds[MOST_SEEDS:]),
            "drift": max(record.drift[topic] for topic in members) if record.drift else None,
        }

    return list(map(identity, subjects.members))


def _fit(model: Fitted) -> dict[str, Any]:
    trace = model.history.trace
    return {
        "converged": model.record.converged,
        "verdict": model.record.verdict,
        "burnIn": model.record.settings.get("burn_in"),
        "iterations": [row.iteration for row in trace],
        "perToken": [row.per_token for row in trace],
    }


def _topics(model: Fitted, subjects: Subjects, with_text: bool) -> dict[str, Any]:
    topics = subjects.as_topics(model.topics)
    words = Words(topics, model.topics, with_text)
    likeness = Likeness(topics)
    figures = quality.Quality(model, subjects, topics)
    entries = _identities(model, subjects, words)
    for topic, (entry, share, point) in enumerate(zip(entries, rounded(topics.shares), likeness.points(), strict=True)):
        nearest = likeness.nearest(topic)
        entry |= {"share": share, "point": rounded(point), "nearest": nearest}
        entry |= words.of(topic) | figures.of(topic, nearest)
    families = likeness.families()
    titles = words.stand_ins(families.as_topics(topics))
    return {
        "topics": entries,
        "discarded": [topic for topic, name in enumerate(model.given_names) if name == DISCARDED],
        "families": [{"title": title, "topics": own} for title, own in zip(titles, families.members, strict=True)],
        "pairs": likeness.closest_pairs(),
        "flags": list(quality.FLAGS.items()),
        "index": words.search_index(model.recipe),
    }


def model_page(saved: Fitted, contents: Contents, corpus: list[Path], reading: Reading) -> str:
    charting_script()
    if saved.n_topics > MOST_TOPICS:
        raise UsageError(f"A report shows at most {MOST_TOPICS:,} topics. Use lda topics for this model.")
    saved = saved.with_corpus_copy(corpus or None, reading)
    model = viewed(saved, contents.roll_up)
    record = model.record
    shown = _shown_columns(model, contents.show)
    subjects = model.subjects()
    trend = trend_of(model, contents.grouping, subjects)
    effects = effects_of(saved, contents.grouping, corpus, reading)
    title = Path(model.name).resolve().name
    data = {
        "title": title,
        "checksum": record.checksum,
        **_topics(model, subjects, contents.with_text),
        "trend": trend,
        "effects": effects,
        "fit": _fit(model),
        "methods": methods(saved, subjects, trend, effects),
        "settings": listed_settings(model),
        "unit": "passage" if model.is_in_passages else "document",
        "limits": {"name": MAX_NAME_CHARACTERS, "holders": quality.COUNTED_HOLDERS},
    }
    columns = list(dict.fromkeys([*trend["columns"], *shown] if trend else shown))
    room = max(LEAST_ROOM, PAGE_BYTES - weight_of(data))
    data["passages"] = passages(model, subjects, columns, contents.with_text, room)._asdict()
    return render("model", title=title, kind=MODELS[record.model], record=record, data=data)
