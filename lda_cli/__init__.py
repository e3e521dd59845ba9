"""Fast, reproducible topic models. `train` and `load` both return a `Model`. docs/python.md is the guide."""

lazy from lda_cli.api import train
lazy from lda_cli.errors import LdaError
lazy from lda_cli.estimator import LDA as LDA
lazy from lda_cli.model import Model, load

__all__ = ["LdaError", "Model", "load", "train"]  # not LDA, which needs scikit-learn
__version__ = "3.0.0.dev0"


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
