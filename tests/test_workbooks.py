"""A workbook's limits of size, and its hidden rows and columns."""

import io
import os
import tempfile
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from helpers import lda, write

READERS = {
    "csv": pd.read_csv,
    "tsv": lambda path: pd.read_csv(path, sep="\t"),
    "jsonl": lambda path: pd.read_json(path, lines=True),
    "parquet": pd.read_parquet,
}
HEADER = ["id", "text", "salary", "topic", "team"]


def write_workbook(name="in.xlsx", hidden_rows=(2,), hidden_columns="C:D", **options):
    with xlsxwriter.Workbook(name, options) as book:
        sheet = book.add_worksheet()
        sheet.set_column(hidden_columns, None, None, {"hidden": True})
        for index, row in enumerate([HEADER, *([n, f"w00{n}", 100 * n, "x", f"team {n}"] for n in (1, 2, 3))]):
            sheet.set_row(index, options={"hidden": index in hidden_rows})
            sheet.write_row(index, 0, row)
    return name


def replace_xml(name, old, new):
    with zipfile.ZipFile(io.BytesIO(Path(name).read_bytes())) as source, zipfile.ZipFile(name, "w") as target:
        for member in source.infolist():
            target.writestr(member, source.read(member).replace(old, new))
    return name


def test_hidden_rows_and_columns_stay_hidden_in_a_workbook(planted_model):
    lda("assign", planted_model, write_workbook(), "-o", "out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert [(span.min, span.max) for span in sheet.column_dimensions.values() if span.hidden] == [(3, 4)]
    assert [number for number, row in sheet.row_dimensions.items() if row.hidden] == [3]
    assert [cell.value for cell in sheet["C"]] == ["salary", 100, 200, 300]


@pytest.mark.parametrize("suffix", READERS)
def test_other_formats_omit_hidden_columns_with_a_warning(planted_model, suffix):
    result = lda("assign", planted_model, write_workbook(), "-q", "-o", f"out.{suffix}")
    table = READERS[suffix](f"out.{suffix}")
    assert list(table) == ["id", "text", "team", "topic", "topic_name", "topic_share"]
    assert list(table.id) == [1, 2, 3]
    assert "2 hidden columns of the workbook ('salary', 'topic')" in result.stderr


def test_include_hidden_writes_every_cell(planted_model):
    lda("assign", planted_model, write_workbook(), "--include-hidden", "-o", "out.csv")
    assert list(pd.read_csv("out.csv").salary) == [100, 200, 300]


def test_prepare_omits_hidden_columns_with_a_warning():
    result = lda("prepare", write_workbook(), "--to", "csv", "-o", "-", "-q")
    assert result.stdout.splitlines()[0] == "id,team,text" and "'salary'" in result.stderr


def test_a_model_reads_a_hidden_column_only_when_it_is_named():
    lda("train", write_workbook(), "-k", 1, "-o", "m")
    assert "salary" not in Path("m/documents.tsv").read_text() + lda("documents", "m").stdout
    assert "300" in lda("trends", "m", "--by", "salary").stdout


def test_hidden_columns_of_a_metadata_workbook_are_omitted(planted_model):
    corpus = write("texts.csv", "id,body\n1,w001\n")
    result = lda("assign", planted_model, corpus, "--text-column", "body", "--metadata", write_workbook())
    assert result.stdout.split()[:5] == ["id", "body", "text", "team", "topic"]


def test_a_column_is_hidden_if_any_file_hides_it(planted_model):
    lda("assign", planted_model, write("a.csv", "SALARY,text\n5,w001\n"), write_workbook(), "-o", "out.xlsx")
    assert openpyxl.load_workbook("out.xlsx").active.column_dimensions["A"].hidden


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'<row r="4"', b'<row r="2000000000"', "row 2000000000: past the limit of 1,048,576 rows"),
        (b'<row r="4"', b'<row r="2"', "row 2: out of order"),
        (b'<c r="E4"', b'<c r="ZZZ4"', "past the limit of 16,384 columns"),
    ],
)
def test_a_row_or_column_that_no_sheet_can_have_is_refused(old, new, cause):
    assert cause in lda("prepare", replace_xml(write_workbook(), old, new), "-o", "-", code=3).stderr


def test_cells_that_are_out_of_order_are_all_read():
    path = replace_xml(replace_xml(write_workbook(), b'<c r="E4"', b'<c r="A4"'), b'<c r="A4"><v>3', b'<c r="E4"><v>3')
    assert lda("prepare", path, "-o", "-").stdout.split() == ["w001", "w002", "w003"]


@pytest.mark.parametrize("has_inline_strings", [False, True])
def test_an_oversized_cell_is_refused(monkeypatch, has_inline_strings):
    monkeypatch.setattr("lda_cli.corpus.formats.worksheet.MAX_WORKBOOK_ROW_BYTES", 20_000)
    monkeypatch.setattr("lda_cli.corpus.formats.worksheet.SCAN_BYTES", 1000)
    path = replace_xml(write_workbook(constant_memory=has_inline_strings), b"w002", b"fig " * 6000)
    assert "longer than the limit of 20,000 bytes" in lda("prepare", path, "-o", "-", code=3).stderr


def test_the_limit_on_a_row_is_not_a_limit_on_the_sheet(monkeypatch):
    monkeypatch.setattr("lda_cli.corpus.formats.worksheet.MAX_WORKBOOK_ROW_BYTES", 20_000)
    monkeypatch.setattr("lda_cli.corpus.formats.worksheet.SCAN_BYTES", 1000)
    path = replace_xml(write_workbook(), b"w00", b"fig " * 3000)
    assert lda("prepare", path, "-o", "-").stdout.count("fig") == 9000


@pytest.mark.skipif(not hasattr(os, "O_TMPFILE"), reason="needs anonymous files")
@pytest.mark.parametrize("suffix", [*READERS, "xlsx", "csv.gz"])
def test_no_file_has_a_name_until_the_output_is_complete(planted_model, monkeypatch, suffix):
    """SIGKILL leaves whatever has a name at that moment."""
    corpus = Path(write_workbook()).resolve()
    Path("scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(Path("scratch").resolve()))
    for function_name in ("mkstemp", "mkdtemp"):
        monkeypatch.setattr(tempfile, function_name, lambda *_, **__: pytest.fail("created a named temporary file"))
    listings, fsync = [], os.fsync
    monkeypatch.setattr(os, "fsync", lambda fd: listings.append(list(Path("scratch").iterdir())) or fsync(fd))
    lda("assign", planted_model, corpus, "-o", f"scratch/out.{suffix}")
    assert listings == [[], [Path(f"scratch/out.{suffix}")]]
