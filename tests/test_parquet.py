"""Parquet as Spark, Hive and pandas write it, and typed values through `lda assign`."""

import datetime
import json
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import lda, write

from lda_cli.settings.limits import MAX_NESTING_DEPTH

LAST_DAY = datetime.datetime(9999, 12, 31)


def write_parquet(values, path="in.parquet", **options):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table({"text": ["w001"] * len(values), "value": values}), path, **options)
    return path


@pytest.fixture
def assign_column(planted_model):
    """Return a function that runs `assign`, and returns one column of its output."""

    def read_column(corpus, suffix, name="value"):
        path = Path(f"out.{suffix}")
        lda("assign", planted_model, corpus, "-o", path)
        if suffix == "parquet":
            return pq.read_table(path)[name]
        if suffix == "jsonl":
            return [json.loads(line, parse_constant=pytest.fail)[name] for line in path.read_text().splitlines()]
        if suffix == "xlsx":
            return next(
                list(cells)
                for top, *cells in zip(*openpyxl.load_workbook(path).active.values, strict=True)
                if top == name
            )
        return list(pd.read_csv(path, dtype=str, keep_default_na=False)[name])

    return read_column


def test_names_that_start_with_an_underscore_are_skipped(assign_column):
    for number, name in enumerate(["a.parquet", "_temporary/0/a.parquet", "_b.parquet", "_key=1/a.parquet"]):
        write_parquet([number], f"parts/{name}")
    assert assign_column("parts", "csv") == ["3", "0"]


def test_a_delta_table_is_refused():
    write_parquet([1], "parts/a.parquet")
    write("parts/_delta_log/0.json", "{}")
    assert "a Delta table" in lda("prepare", "parts", "-o", "-", code=3).stderr


@pytest.mark.parametrize(("value", "expected"), [("2021", [2020, 2021, None]), ("2100a", ["2020", "2100a", None])])
def test_hive_partitions_have_types_and_nulls(assign_column, value, expected):
    for year in ("2020", value, "__HIVE_DEFAULT_PARTITION__"):
        write_parquet([1], f"parts/year={year}/a.parquet")
    assert assign_column("parts", "parquet", "year").to_pylist() == expected


def test_a_null_partition_is_blank_metadata():
    write_parquet([1], "parts/year=__HIVE_DEFAULT_PARTITION__/a.parquet")
    assert json.loads(lda("prepare", "parts", "--to", "jsonl", "-o", "-").stdout)["year"] == ""


@pytest.mark.parametrize(
    "values",
    [pa.array([LAST_DAY, None]), pa.array([[{"at": LAST_DAY}]]), pa.array([1], pa.timestamp("ns"))],
    ids=["distant", "nested", "nanoseconds"],
)
def test_int96_timestamps_are_unchanged(assign_column, values):
    path = write_parquet(values, use_deprecated_int96_timestamps=True, store_schema=False)
    assert assign_column(path, "parquet").to_pylist() == values.to_pylist()


def test_nanoseconds_reach_a_text_format(assign_column):
    path = write_parquet(pa.array([1, 1000, None], pa.timestamp("ns")))
    assert assign_column(path, "csv") == ["1970-01-01T00:00:00.000000001", "1970-01-01T00:00:00.000001", ""]


@pytest.mark.parametrize(("text", "frequency"), [("2020-01", "M"), ("2020Q3", "Q")])
def test_a_pandas_period_is_spelled_out(assign_column, text, frequency):
    pd.DataFrame({"text": "w001", "value": pd.PeriodIndex([text, None], freq=frequency)}).to_parquet("in.parquet")
    assert assign_column("in.parquet", "csv") == [text, ""]


def test_a_period_stays_one_in_parquet(assign_column):
    frame = pd.DataFrame({"text": "w001", "value": pd.PeriodIndex(["2020-01"], freq="M")})
    frame.to_parquet("in.parquet")
    assign_column("in.parquet", "parquet")
    assert pd.read_parquet("out.parquet").value.equals(frame.value)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_columns_of_one_name_are_both_kept(assign_column, suffix):
    pq.write_table(pa.table([["w001"], ["x"], ["y"]], ["text", "a", "a"]), "in.parquet")
    assert [str(assign_column("in.parquet", suffix, name)[0]) for name in ("a", "a_")] == ["x", "y"]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ([Decimal("19.99")], [2.25], [19.99, 2.25]),
        ([Decimal("1.5")], [Decimal("100.25")], [Decimal("1.5"), Decimal("100.25")]),
        ([Decimal("0.12345678901234567890")], [2.25], ["0.12345678901234567890", "2.25"]),
        (pa.array([1], pa.int32()), [1.5], [1, 1.5]),
        (pa.array([2**64 - 1], pa.uint64()), [-1], [str(2**64 - 1), "-1"]),
        (pa.array(["x"]).dictionary_encode(), ["y"], ["x", "y"]),
        ([{"a": 1}], [{"b": "x"}], [{"a": 1, "b": None}, {"a": None, "b": "x"}]),
        ([LAST_DAY], pa.array([1], pa.timestamp("ns")), ["9999-12-31T00:00:00", "1970-01-01T00:00:00.000000001"]),
    ],
)
def test_types_that_differ_between_files_lose_no_value(assign_column, first, second, expected):
    write_parquet(first, "parts/a.parquet")
    write_parquet(second, "parts/b.parquet")
    assert assign_column("parts", "parquet").to_pylist() == expected


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([6.02e23, 0.1 + 0.2, float("nan"), float("inf")], [6.02e23, 0.1 + 0.2, None, "inf"]),
        ([Decimal("19.990000000000000000"), Decimal("0.123456789012345678")], [19.99, "0.123456789012345678"]),
        ([2**53 + 1, 7], [str(2**53 + 1), 7]),
    ],
)
def test_a_workbook_gets_a_number_where_it_holds_it_exactly(assign_column, values, expected):
    assert assign_column(write_parquet(values), "xlsx") == expected


def test_a_workbook_cell_is_measured_in_utf_16(planted_model, assign_column):
    longest = "😀" * 16_383 + "a"
    assert assign_column(write_parquet([longest]), "xlsx") == [longest]
    result = lda("assign", planted_model, write_parquet([longest + "a"]), "-o", "out.xlsx", code=3)
    assert "row 2: a cell has 32,768 characters" in result.stderr


def test_nested_nan_is_valid_json(assign_column):
    path = write_parquet([{"a": [float("nan"), float("-inf"), 1.0]}])
    expected = {"a": [None, "-inf", 1.0]}
    assert assign_column(path, "jsonl") == [expected]
    assert assign_column(path, "csv") == [json.dumps(expected)]


def write_nested_record(depth):
    return write("in.jsonl", '{"text": "w001", "value": ' + "[" * (depth - 1) + "1" + "]" * (depth - 1) + "}\n")


@pytest.mark.parametrize("depth", [MAX_NESTING_DEPTH + 1, 200_000])
def test_json_past_the_nesting_limit_is_refused(planted_model, depth):
    result = lda("assign", planted_model, write_nested_record(depth), "-o", "out.parquet", code=3)
    assert f"line 1: nested more deeply than the limit of {MAX_NESTING_DEPTH}" in result.stderr


@pytest.mark.parametrize("depth", [49, 51, MAX_NESTING_DEPTH])
def test_json_within_the_nesting_limit_gives_readable_parquet(assign_column, depth):
    assert str(assign_column(write_nested_record(depth), "parquet")[0].as_py()).count("[") == depth - 1
