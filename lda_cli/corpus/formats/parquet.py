"""Parquet files."""

from collections.abc import Iterator
from typing import Any

from lda_cli.corpus.chunks import Text
from lda_cli.corpus.formats.arrow_values import convert_rows
from lda_cli.corpus.formats.columns import name_columns
from lda_cli.corpus.formats.records import Records, read_records
from lda_cli.corpus.source import Source
from lda_cli.errors import import_extra
from lda_cli.runtime.arrays import Array
from lda_cli.runtime.progress import log
from lda_cli.settings import Reading

BATCH_ROWS = 2048


def _iterate_leaves(array: Any) -> Iterator[Any]:
    """Yield the flat arrays inside an array of any nesting."""
    arrow = import_extra("pyarrow", "parquet")
    if arrow.types.is_struct(array.type):
        yield from (*_iterate_leaves(child) for child in array.flatten())
    elif arrow.types.is_nested(array.type):
        yield from _iterate_leaves(array.values)
    else:
        yield array


def _choose_int96_unit(source: Source) -> str:
    """Return the unit that holds a file's INT96 timestamps. Nanoseconds wrap around outside the years 1677 to 2262."""
    arrow = import_extra("pyarrow", "parquet")
    parquet = import_extra("pyarrow.parquet", "parquet")
    schema = parquet.read_metadata(source.path).schema
    columns = [column.path for column in schema if column.physical_type == "INT96"]

    def read_ticks(unit: str) -> Iterator[Array]:
        with parquet.ParquetFile(source.path, coerce_int96_timestamp_unit=unit) as file:
            for batch in file.iter_batches(columns=columns):
                for leaf in (*_iterate_leaves(column) for column in batch.columns):
                    if arrow.types.is_timestamp(leaf.type):
                        yield leaf.cast(arrow.int64()).drop_null().to_numpy()

    has_nanoseconds = overflows = False
    for microseconds, nanoseconds in zip(read_ticks("us"), read_ticks("ns"), strict=True) if columns else ():
        has_nanoseconds |= (microseconds * 1000 != nanoseconds).any()  # both sides wrap around alike
        overflows |= (microseconds != nanoseconds // 1000).any()
    if has_nanoseconds and overflows:
        cause = "no Parquet type holds both nanoseconds and years outside 1677 to 2262, so times end at microseconds."
        log.warning(source.error(cause))
    return "ns" if has_nanoseconds and not overflows else "us"


def read_parquet(source: Source, reading: Reading, usual: Reading) -> Iterator[Text]:
    arrow = import_extra("pyarrow", "parquet")
    parquet = import_extra("pyarrow.parquet", "parquet")
    source.unit = "row"
    unclaimed: list[Any] = []  # batches as they were read, whose rows are in no chunk yet

    def records() -> Records:
        if source.ledger:
            source.ledger.enter_file(source.path)
        first = 1
        try:
            unit = _choose_int96_unit(source) if source.keeps_rows else "us"
            with parquet.ParquetFile(source.path, coerce_int96_timestamp_unit=unit) as table:
                schema = table.schema_arrow
                if len(set(schema.names)) < len(schema):
                    names = name_columns(source, schema.names, reading, usual, None)
                    schema = arrow.schema([field.with_name(name) for field, name in zip(schema, names, strict=True)])
                for batch in table.iter_batches(BATCH_ROWS):
                    if batch.schema.names != schema.names:
                        batch = arrow.record_batch(batch.columns, schema=schema)
                    if source.keeps_rows:
                        unclaimed.append(batch)
                    yield from enumerate(convert_rows(batch), first)
                    first += len(batch)
        except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise source.error(f"not a readable Parquet file ({str(error).strip()}).") from None

    for chunk in read_records(source, records(), reading, usual):
        if source.keeps_rows:
            rows = arrow.Table.from_batches(unclaimed)
            unclaimed[:] = rows[chunk.n_documents :].to_batches()
            chunk = chunk._replace(rows=rows[: chunk.n_documents])
        yield chunk
