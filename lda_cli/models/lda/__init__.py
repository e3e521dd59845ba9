"""Latent Dirichlet allocation by collapsed Gibbs sampling. docs/architecture.md has the design."""

from lda_cli.models.lda.learner import Lda

__all__ = ["Lda"]
