"""Tables as Parquet, which needs an extra."""

import itertools
from collections.abc import Iterable, Mapping
from typing import IO, Any

import numpy as np

from lda_cli.corpus import tables
from lda_cli.errors import import_extra
from lda_cli.runtime.arrays import Array


def table(columns: Mapping[str, Any]) -> Any:
    return import_extra("pyarrow", "parquet").table(columns)


def by_topic(label: str, names: list[str], values: Array, more: Mapping[str, Array] | None = None) -> Any:
    """Some rows of theta or phi."""
    arrow = import_extra("pyarrow", "parquet")
    columns = zip(tables.topic_columns(values.shape[1]), values.T.astype(np.float32, order="C"), strict=True)
    return table({label: arrow.array(names, arrow.string()), **dict(columns), **(more or {})})


def write(file: IO[bytes], parts: Iterable[Any]) -> None:
    """There must be a part, for its columns."""
    rest = iter(parts)
    first = next(rest)
    with import_extra("pyarrow.parquet", "parquet").ParquetWriter(file, first.schema) as writer:
        for part in itertools.chain([first], rest):
            writer.write_table(part)
