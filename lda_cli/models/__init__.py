"""Fitting: the loop, the priors, and the four models, each a `Learner`. Nothing here knows a file or a signal."""

import importlib

lazy from lda_cli.models.learner import Learner


def learner_for(model: str) -> type[Learner]:
    """`model` is one of settings.MODELS."""
    return getattr(importlib.import_module(f"{__name__}.{model}"), model.capitalize())
