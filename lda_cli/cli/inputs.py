"""The files that a command reads, which it must never write over."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from lda_cli.corpus.formats import vocabulary_files
from lda_cli.corpus.stopwords import stop_files
from lda_cli.models.fitted import Fitted
from lda_cli.settings import Cleaning, Reading, Settings
from lda_cli.store.folder import NAMES


def inputs_of(corpus: Sequence[Path], options: Mapping[str, Any], model: Fitted | None = None) -> list[Path]:
    """The corpus, its side files, the config, and whatever the model was trained on."""
    paths = [click.get_current_context().meta.get("config"), *stop_files(Cleaning.of(options).stopwords)]
    paths.append(Settings.of({"beta": options.get("beta")}).beta_file)
    reading = Reading.of(options)
    paths += [*corpus, reading.metadata, *vocabulary_files(corpus, reading)]
    if model and model.path:
        paths.append(model.path / NAMES)
    return [*filter(None, paths), *(model.sources() if model else [])]
