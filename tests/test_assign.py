"""`lda assign`."""

import csv
import datetime
import decimal
import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import PLANTED, lda, posts, write
from hypothesis import given
from hypothesis import strategies as st

import lda_cli
from lda_cli.corpus.tables import restore

ADDED = ["topic", "topic_name", "topic_share"]
AWKWARD = [
    "007",
    "=1+1",
    "-5",
    "+49301234",
    "1e5",
    "12345678901234567890",
    " spaced ",
    'a "b", c\nd',
    "NA",
    "<r>x</r>",
    "@me",
]


def read_csv(path, delimiter=","):
    with Path(path).open(newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def write_csv(rows, name="in.csv"):
    with Path(name).open("w", newline="") as file:
        csv.writer(file).writerows(rows)


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr("lda_cli.corpus.formats.columns.CHUNK_CHARACTERS", 50)


def test_rows_come_back_in_order_with_their_largest_topic(planted_model, small_chunks):
    texts = [*(PLANTED / "corpus.txt").read_text().splitlines()[:20], "", "unheard of"]
    write_csv([["id", "text", "Topic"], *([n % 15, text, "mine"] for n, text in enumerate(texts))])
    result = lda("assign", planted_model, "in.csv", "-o", "out.csv", "--top", 2, "--min-share", 0.3)
    out = pd.read_csv("out.csv")
    assert list(out) == ["id", "text", "Topic_", *ADDED, *(f"{name}_2" for name in ADDED)]
    assert list(out.text.fillna("")) == texts and "2 documents of 22 had no known word" in result.stderr
    theta = lda_cli.load(planted_model).infer(texts)[:20]
    for rank, end in enumerate(("", "_2"), 1):
        shares = np.sort(theta)[:, -rank]
        assert np.allclose(
            out[f"topic{end}"][:20], np.where(shares < 0.3, np.nan, theta.argsort()[:, -rank]), equal_nan=True
        )
        assert np.allclose(out[f"topic_share{end}"].dropna(), shares[shares >= 0.3], atol=1e-4)
    assert out[ADDED][20:].isna().all(axis=None)


def test_text_stays_text_in_every_format(planted_model):
    write_csv([["=note", "text"], *([cell, "w001"] for cell in AWKWARD)])
    for suffix in ("csv", "tsv", "xlsx", "jsonl", "parquet"):
        lda("assign", planted_model, "in.csv", "-o", f"out.{suffix}")
    expected = ["=note", *AWKWARD]
    assert [row[0] for row in read_csv("out.tsv", "\t")] == expected
    assert [row[0] for row in read_csv("out.csv")] == ["'" * (cell[0] in "=@") + cell for cell in expected]
    assert '\n"007",' in Path("out.csv").read_text()
    cells = [row[0] for row in openpyxl.load_workbook("out.xlsx").active]
    assert [(cell.value, cell.data_type) for cell in cells] == [(cell, "s") for cell in expected]
    assert [json.loads(line)["=note"] for line in Path("out.jsonl").read_text().splitlines()] == AWKWARD
    assert pq.read_table("out.parquet")["=note"].to_pylist() == AWKWARD


@given(st.lists(st.text("a7 ,;\"'=-\t\né", max_size=6), min_size=1, max_size=4))
def test_any_cell_of_a_csv_comes_back(planted_model, cells):
    write_csv([["text", "note"], *(["w001", cell] for cell in cells)])
    lda("assign", planted_model, "in.csv", "-o", "out.csv")
    lda("assign", planted_model, "in.csv", "-o", "out.tsv")
    assert [restore(row[1]) for row in read_csv("out.csv")[1:]] == list(map(restore, cells))
    assert [row[1] for row in read_csv("out.tsv", "\t")[1:]] == cells


def test_the_columns_are_the_same_for_no_rows_and_for_several_files(planted_model):
    def run(*texts):
        return lda("assign", planted_model, *(write(f"{n}.csv", text) for n, text in enumerate(texts)))

    assert run("id,text\n").stdout.split() == ["id", "text", *ADDED]
    result = run("id,text\n1,w001\n,\n2,w002\n\n", "Text,ID\nw003,3\n")
    assert [line.split()[:2] for line in result.stdout.splitlines()] == [
        ["id", "text"],
        *([str(n), f"w00{n}"] for n in (1, 2, 3)),
    ]
    assert (
        "0.csv, line 3: left out this and any other row that is empty or repeats the header: 1 in all" in result.stderr
    )


def test_a_workbook_keeps_its_types_and_formats(planted_model):
    book = openpyxl.Workbook()
    values = ["w001", 7, 0.123456, datetime.datetime(2024, 3, 1), True, "12", None, 0]
    for row in (["A title"], [], ["text", *"abcdefg"], values):
        book.active.append(row)
    for column, code in zip("BCD", ("000", "0%", "dd.mm.yyyy"), strict=True):
        book.active[f"{column}4"].number_format = code
    book.save("in.xlsx")
    for suffix in ("xlsx", "csv", "parquet"):
        lda("assign", planted_model, "in.xlsx", "-o", f"out.{suffix}")
    _, row = openpyxl.load_workbook("out.xlsx").active
    assert [(cell.value, cell.number_format) for cell in row[:8]] == [
        (c.value, c.number_format) for c in book.active[4]
    ]
    assert read_csv("out.csv")[1][:4] == ["w001", "007", "0.123456", "2024-03-01"]
    assert list(pq.read_table("out.parquet").to_pylist()[0].values())[:8] == ["w001", "007", *values[2:]]


def test_records_keep_their_types_and_may_bring_columns_late(planted_model, small_chunks):
    records = [
        {"text": "w001 " * 20, "n": 1, "mixed": 1, "long": 2**60 + 1},
        {"text": ["w002"] * 20, "n": 2.5, "mixed": "x", "long": 0.5},
        {"late": {"a": [None]}},
    ]
    write("in.jsonl", "\n".join(map(json.dumps, records)))
    for suffix in ("jsonl", "csv", "parquet"):
        lda("assign", planted_model, "in.jsonl", "-o", f"out.{suffix}")
    out = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert [{key: value for key, value in row.items() if key not in ADDED} for row in out] == records
    assert [row[3:5] for row in read_csv("out.csv")[::3]] == [["long", "late"], ["", '{"a": [null]}']]
    assert pq.read_table("out.parquet")["long"][0].as_py() == str(2**60 + 1)
    assert pq.read_table("out.parquet").select(["n", "mixed"]).to_pydict() == {
        "n": [1, 2.5, None],
        "mixed": ["1", "x", None],
    }


def test_parquet_keeps_its_schema(planted_model, small_chunks):
    columns = {
        "text": ["w001 " * 20, None, "w002"],
        "at": pa.array([1, None, 3], pa.timestamp("ns", "UTC")),
        "price": pa.array([decimal.Decimal("1.10")] * 3),
        "small": pa.array([1, 2, 3], pa.int8()),
    }
    pq.write_table(pa.table(columns), "in.parquet")
    for suffix in ("parquet", "xlsx", "jsonl"):
        lda("assign", planted_model, "in.parquet", "-o", f"out.{suffix}")
    assert pq.read_table("out.parquet").drop_columns(ADDED).equals(pq.read_table("in.parquet"))


def test_lines_and_passages_get_one_row_each():
    frame = posts(60)
    write("in.txt", "\n".join(frame.text) + "\n\n")
    lda_cli.train(frame, seed_words={"a": "s0w1", "b": "s1w1"}, topics=5, chunk=15, iterations=20, output="m")
    out = [line.split("\t") for line in lda("assign", "m", "in.txt", "--seeded-only").stdout.splitlines()]
    assert out[0] == ["doc", "text", *ADDED] and out[-1] == ["61", "", "", "", ""]
    assert {row[3] for row in out[1:-1]} == {"a", "b"}
    assert {row[3] for row, subject in zip(out[1:], frame.subject, strict=False) if subject == 1} == {"b"}


def test_what_cannot_be_written_leaves_nothing(planted_model):
    write_csv([["text"], ["w001 " * 7000]])
    assert (
        "row 2: a cell has 35,000 characters" in lda("assign", planted_model, "in.csv", "-o", "out.xlsx", code=3).stderr
    )
    assert "an input" in lda("assign", planted_model, "in.csv", "-o", "in.csv", code=2).stderr
    assert "no seeds" in lda("assign", planted_model, "in.csv", "--seeded-only", code=2).stderr
    lda("assign", planted_model, write("new.txt", "unheard of"), "--max-unknown", 0.5, "-o", "out.csv", code=4)
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "new.txt"]


def test_rows_gain_the_columns_of_a_metadata_table(planted_model):
    write("texts/a.txt", "w001 w002\n")
    write("texts/b.txt", "w003\n")
    write("authors.csv", "id,author\nb,Bea\na,Ann\n")
    lda("assign", planted_model, "texts", "--metadata", "authors.csv", "-o", "out.csv")
    assert pd.read_csv("out.csv").author.tolist() == ["Ann", "Bea"]
