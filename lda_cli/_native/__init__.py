"""The compiled kernels (see csrc/). `vector` is the widest build that this CPU runs."""

import importlib
import importlib.util
import os
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from lda_cli.errors import LdaError, UsageError
lazy from lda_cli._native import scalar

__all__ = ["BUILD", "padded", "scalar", "usable_builds", "vector"]

LANES = {"avx512": 16, "avx2": 8, "portable": 4}


def usable_builds() -> list[str]:
    """Widest first."""
    runnable = (build for build, lanes in LANES.items() if lanes <= scalar.cpu_lanes())
    return [build for build in runnable if importlib.util.find_spec(f"{__name__}.{build}")]


if not importlib.util.find_spec(f"{__name__}.scalar"):  # a source folder hides any copy that is installed
    raise LdaError(f"the kernels in {__path__[0]} are not built. Run make there, or Python in another folder.")
BUILD = os.environ.get("LDA_SIMD", "").lower() or usable_builds()[0]
if BUILD not in usable_builds():
    raise UsageError(f"LDA_SIMD is '{BUILD}', but this machine can run only: {', '.join(usable_builds())}.")

if TYPE_CHECKING:
    from lda_cli._native import portable as vector
else:
    vector = importlib.import_module(f"{__name__}.{BUILD}")


def padded[Columns: (int, NDArray[Any])](columns: Columns) -> Columns:
    """The width of a row as the vector kernels hold it."""
    return -(-columns // 16) * 16
