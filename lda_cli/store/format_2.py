"""What release 2.0.0 did not record, reconstructed from what it did. tests/format_2 holds its files."""

import math
from typing import Any

from lda_cli.corpus.loading import Inherited
from lda_cli.models.manifest import Manifest
from lda_cli.settings import PLANNED_OPTIONS, Cleaning, Settings, select_non_default_options

CHOSEN_FOR_PROSE = ("tokenize", "stopwords", "min_df", "drop_even")
DEFAULT_TOPICS_PER_GUIDED = 1.25


def infer_requested_options(manifest: Manifest) -> dict[str, Any]:
    """Return the options that the user of a model of format 1 or 2 must have given.

    These formats do not say whether a schedule was given or planned, so it counts as planned.
    """
    automatic = [*PLANNED_OPTIONS, *(CHOSEN_FOR_PROSE if manifest.prose else ())]
    if manifest.topics == math.ceil(DEFAULT_TOPICS_PER_GUIDED * len(manifest.guided)) or manifest.model == "unigram":
        automatic.append("topics")
    options = select_non_default_options(manifest.settings)
    return {name: value for name, value in options.items() if name not in automatic}


def get_checkpoint_cleaning(inherited: Inherited, cleaning: Cleaning, settings: Settings) -> Inherited:
    """Return `inherited`, changed so that a corpus is cleaned as it was for a checkpoint of format 2.

    That release detected prose only if no cleaning option was given, and then also applied --drop-even.
    """
    if inherited.prose is not None:
        return inherited
    if cleaning == Cleaning(chunk=cleaning.chunk, drop_words=cleaning.drop_words):
        return inherited._replace(drops_even_from_prose=settings.label_column is None)
    return inherited._replace(prose=False)
