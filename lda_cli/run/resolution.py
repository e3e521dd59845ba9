"""Resolving a run's options. Each takes the value that was given, else the earlier model's, else its default.

On prose, the defaults of --tokenize, --stopwords and --min-df depend on the text. corpus/prose.py supplies those once
the corpus is open, unless the earlier model has already settled them.
"""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from lda_cli.corpus import formats
from lda_cli.corpus.loading import Inherited
from lda_cli.corpus.recipe import Recipe
from lda_cli.corpus.stop_lists import is_language, names_language
from lda_cli.corpus.stopwords import StopList, read_stop_lists
from lda_cli.errors import InputError, UsageError
from lda_cli.models.manifest import CorpusRecord, Manifest
from lda_cli.run.request import Request
from lda_cli.runtime.progress import log
from lda_cli.settings import MODEL_OPTIONS, MODELS, Cleaning, Reading, Settings, select_non_default_options
from lda_cli.settings.kinds import OFF, flag, format_options, is_off
lazy from lda_cli.store import format_2

type Options = dict[str, Any]

FILE_FORMAT_OPTIONS = ("input_format", "encoding", "vocabulary", "first_id", "sheet")  # these describe one format

OTHER_NAMES = {"topics": ["-k"], "text_column": ["text_column"], "id_column": ["id_column"]}  # in error messages


class EarlierModel(NamedTuple):
    """The options of the model that a run updates or starts from."""

    path: Path
    requested: Options  # as its user gave them
    resolved: Options  # with every default filled in
    is_prose: bool
    corpus: CorpusRecord | None = None
    recipe: Recipe | None = None  # None if it cannot be read

    @staticmethod
    def from_manifest(path: Path, manifest: Manifest, recipe: Recipe | None) -> EarlierModel:
        """Return the options of the model in the directory `path`."""
        requested = format_2.infer_requested_options(manifest) if manifest.requested is None else manifest.requested
        # `select` or an earlier parent may have chosen these two. Seeds and labels choose their own K again.
        has_own_topic_count = "topics" in MODELS[manifest.model] and not manifest.guided
        chosen = {"model": manifest.model, "topics": manifest.topics if has_own_topic_count else None}
        requested = select_non_default_options(chosen) | requested
        return EarlierModel(path, requested, manifest.settings, manifest.prose, manifest.corpus, recipe)


def _get_options_for_update(request: Request, model: EarlierModel) -> Options:
    """Return all the model's options, except those that mean nothing for the request's model type or corpus format."""
    options = {**model.requested, **request.requested}
    model_type = Settings.of({"model": options.get("model")}).model
    excluded = {name for name in MODEL_OPTIONS if name not in MODELS[model_type]}
    if "covariates" in excluded or is_off(options.get("covariates", OFF)):
        excluded.add("date_order")
    if model.corpus is None or not model.corpus.has_same_format(request.paths):
        excluded.update(FILE_FORMAT_OPTIONS)
    elif request.paths and model.corpus.path != str(request.paths[0].resolve()):
        reading = Reading.of({"input_format": options.get("input_format")})
        has_own_vocabulary = formats.vocabulary_files(request.corpus, reading)
        excluded.update(("vocabulary", "first_id") if has_own_vocabulary else ())
    return {name: value for name, value in model.requested.items() if name not in excluded}


def _get_options_for_init_from(request: Request, model: EarlierModel) -> Options:
    """Return the model's cleaning options, and its text column if the request's corpus has that column."""
    options = {name: value for name, value in model.requested.items() if name in Cleaning.declared()}
    column = model.requested.get("text_column")
    if column and request.paths and formats.has_column(request.paths[0], request.reading, column):
        options["text_column"] = column
    return options


def _select_omitted_options(inherited: Options, request: Request) -> Options:
    """Return the part of the inherited options that the request does not override.

    The languages and the files of --stopwords are inherited separately. With --init-from, --drop-words accumulates.
    """
    given = request.requested
    omitted = {name: value for name, value in inherited.items() if name not in given}
    if (stop_lists := given.get("stopwords")) is not None and OFF not in stop_lists:
        overridden = {is_language(name) for name in stop_lists} or {False}  # an empty list overrides the files
        omitted["stopwords"] = [
            name for name in inherited.get("stopwords", ()) if names_language([name]) not in overridden
        ]
    if request.running.init_from and request.cleaning.drop_words:
        omitted["drop_words"] = inherited.get("drop_words", [])
    return {name: value for name, value in omitted.items() if value != []}


def _add_prose_defaults(options: Options, earlier: Cleaning) -> Options:
    """Return `options` with the values that were chosen for the model's text, wherever the user has set none."""
    stopwords = options.get("stopwords", ())
    if not names_language(stopwords):
        options = options | {"stopwords": (*filter(is_language, earlier.stopwords), *stopwords)}
    return {"tokenize": bool(earlier.tokenize), "min_df": earlier.min_df, "drop_even": earlier.drop_even} | options


def _get_stored_stop_list(request: Request, recipe: Recipe, earlier: Cleaning, resolved: Cleaning) -> StopList | None:
    """Return the model's own stop words, if they must replace the stop files that the request inherits.

    --update reads those files again while they exist, so that an edit counts as a change.
    """
    files = [Path(name) for name in resolved.stopwords if not is_language(name)]
    if not files or not all(map(is_language, request.cleaning.stopwords)):
        return None
    if not request.running.init_from:
        if (missing := next((file for file in files if not file.is_file()), None)) is None:
            return None
        log.info(f"{missing} is no longer here, so the model's stored stop words are used.")
    removed = Cleaning(
        stopwords=tuple(set(earlier.stopwords) - set(resolved.stopwords)),
        drop_words=tuple(set(earlier.drop_words) - set(resolved.drop_words)),
    )
    return recipe.stop_list.remove_entries(read_stop_lists(removed)).joined(StopList.of(resolved.drop_words))


def resolve_options(request: Request, model: EarlierModel | None, *, is_update: bool = False) -> Request:
    """Return the request with each omitted option taken from `model`, and log those options.

    With `is_update`, every option is inherited. Otherwise `model` is that of --init-from, which supplies the cleaning.
    """
    if model is None:
        return request
    inherited = (_get_options_for_update if is_update else _get_options_for_init_from)(request, model)
    if omitted := _select_omitted_options(inherited, request):
        log.info(f"Options taken from {model.path}: {format_options(omitted)}")
    requested = {**omitted, **request.requested}
    requested |= {name: (*omitted[name], *requested[name]) for name in omitted if name in request.requested}
    # A fingerprint tells 3.0 from 3, so a value that equals the model's takes the model's type.
    requested |= {name: value for name, value in model.resolved.items() if requested.get(name) == value}
    earlier = Cleaning.of(model.resolved)
    keeps_tokenizer = Cleaning.of(requested).tokenize in (None, bool(earlier.tokenize))
    with explain_inherited_options(omitted, model.path):
        resolved = Request.of(request.corpus, _add_prose_defaults(requested, earlier) if keeps_tokenizer else requested)
    state = Inherited(prose=model.is_prose if keeps_tokenizer else None)
    if recipe := model.recipe:
        stop_list = _get_stored_stop_list(request, recipe, earlier, resolved.cleaning)
        state = state._replace(stop_list=stop_list, even=recipe.even if earlier.drop_even else None)
    return replace(resolved, running=request.running, requested=requested, inherited=state, omitted=omitted)


@contextlib.contextmanager
def explain_inherited_options(omitted: Mapping[str, Any], model_path: Path) -> Iterator[None]:
    """Add a note to any error that names an inherited option or its file, since the user did not type that option."""
    try:
        yield
    except (UsageError, InputError) as error:
        words = {word.strip("'.,:") for word in str(error).split()}
        for name, value in omitted.items():
            names_file = isinstance(error, InputError) and error.args[0] == value
            aliases = {flag(name), *OTHER_NAMES.get(name, ())}
            if names_file or aliases & words:
                advice = f"Give another value, or {flag(name)} {OFF}."
                error.add_note(f"{format_options({name: value})} was taken from {model_path}. {advice}")
        raise
