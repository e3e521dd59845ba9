"""Workbooks, corpora in several files, and ids that are not ids."""

import datetime
import io
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from helpers import lda, lda_json, manifest, results, table, write

import lda_cli

QUICK = "-k", 2, "-n", 2


def prepared(*arguments):
    output = lda("prepare", *arguments, "--to", "tsv", "-o", "-").stdout
    return pd.read_csv(io.StringIO(output), sep="\t", dtype=str, keep_default_na=False).to_dict("list")


def workbook(**sheets):
    """A cell may be a value and its number format."""
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row, cells in enumerate(rows, 1):
            for column, cell in enumerate(cells, 1):
                value, number_format = cell if isinstance(cell, tuple) else (cell, "General")
                sheet.cell(row, column, value).number_format = number_format
    book.save("a.xlsx")
    return "a.xlsx"


def test_a_workbook_reads_as_its_cells_show():
    when = datetime.datetime(2020, 3, 5, 10, 30)
    rows = [
        ["My survey"],
        [],
        ["ID", "Text", "date", "score"],
        [(7, "000"), "fig_x000D_\nkiwi", (when, "DD/MM/YYYY"), (0.125, "0.0%")],
        [],
        [12345678901234, 42, (when, "yyyy-mm-dd h:mm"), 0.1 + 0.2],
        [(3, '"No. "00'), None, "#N/A", True],
    ]
    assert prepared(workbook(Notes=[["about"]], Data=rows)) == {
        "id": ["007", "12345678901234", "No. 03"],
        "date": ["2020-03-05", "2020-03-05 10:30:00", ""],
        "score": ["12.5%", "0.3", "TRUE"],
        "text": ["fig kiwi", "42", ""],
    }
    lda("train", "a.xlsx", *QUICK, "-o", "m")
    assert [row["known"] for row in lda_json("infer", "m", "a.xlsx", "--counts")] == [2, 1, 0]
    assert {row["excerpt"] for row in lda_json("documents", "m")} == {"fig kiwi", "42"}


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (2134, "00000\\-0000", "00000-2134"),
        (123456, "00-00", "1234-56"),
        (-5, "000_ ", "-005"),
        (2.5, "0", "3"),
        (1234.565, '"$"#,##0.00_);[Red](0.00)', "1234.57"),
        (1e300, "0.00E+00", "1e+300"),
        (datetime.datetime(2020, 3, 1), "[$-x-sysdate]dddd, mmmm dd, yyyy", "2020-03-01"),
    ],
)
def test_number_formats(value, number_format, shown):
    assert prepared(workbook(Data=[["id", "text"], [(value, number_format), "fig"]]))["id"] == [shown]


def test_a_workbook_with_two_sheets_of_text_needs_one_named():
    workbook(Old=[["text"], ["fig"]], New=[["text"], ["nut"]])
    assert "'Old', 'New'. Choose with --sheet" in lda("prepare", "a.xlsx", "-o", "-", code=3).stderr
    assert prepared("a.xlsx", "--sheet", "new")["text"] == ["nut"]
    assert (
        "sheet 'Old', row 1: no column"
        in lda("prepare", "a.xlsx", "--sheet", "Old", "--text-column", "x", "-o", "-", code=3).stderr
    )


def test_several_files_or_a_folder_of_tables_are_one_corpus():
    files = write("parts/a.csv", "id,text\nx,fig kiwi\n"), write("parts/b.jsonl", '{"id":"y","text":"nut","n":1}\n')
    write("parts/_SUCCESS", "")
    lda("train", write("all.csv", "id,text,n\nx,fig kiwi,\ny,nut,1\n"), *QUICK, "-o", "one")
    for name, corpus in (("files", files), ("folder", ["parts"])):
        lda("train", *corpus, *QUICK, "-o", name)
        assert results(name) == results("one") and table(f"{name}/documents.tsv").equals(table("one/documents.tsv"))
        assert "up to date" in lda("train", "-c", f"{name}/config.yaml", "-o", name, "--update").stderr
        assert {row["excerpt"] for row in lda_json("documents", name)} == {"fig kiwi", "nut"}
        assert [row["doc"] for row in lda_json("infer", name, *corpus)] == ["x", "y"]
        lda("infer", name, "all.csv", "-o", files[1], code=2)
    assert lda_cli.train(list(files), 2, iterations=2).vocabulary == ["fig", "kiwi", "nut"]
    write(files[1], '{"id":"y","text":"bolt"}\n')
    lda("train", *files, *QUICK, "-o", "files", "--update")
    assert manifest("files")["parent"]


def test_files_share_a_column_in_any_letter_case_and_notes_are_not_tables():
    write("parts/a.csv", "Year,text\n1,fig\n")
    write("parts/b.csv", "year,text\n2,nut\n")
    assert prepared("parts")["Year"] == ["1", "2"]
    assert "read 2 times" in lda("prepare", "parts", "parts/a.csv", "-o", "-").stderr
    write("parts/README.txt", "text\nabout these\n")
    assert "README.txt" in lda("prepare", "parts", "--text-column", "text", "-o", "-", code=3).stderr


def test_a_table_in_parts_gets_the_columns_in_its_folders_names():
    pd.DataFrame({"text": ["fig", "nut"], "place": ["a b", "c"]}).to_parquet("parts.parquet", partition_cols=["place"])
    assert prepared("parts.parquet") == {"id": ["1", "2"], "place": ["a b", "c"], "text": ["fig", "nut"]}


def test_a_clash_of_ids_names_both_files():
    files = write("a.csv", "id,text\n7,fig\n"), write("b.csv", "id,text\n8,nut\n7,nut\n")
    error = lda("train", *files, *QUICK, code=3).stderr
    assert "b.csv, line 3: the id '7' is also that of a document in a.csv" in error
    assert prepared(*files, "--id-column", "none") == {
        "id": list("123"),
        "id_": list("787"),
        "text": ["fig", "nut", "nut"],
    }


@pytest.mark.parametrize("last", ["0", ""])
@pytest.mark.parametrize("filler", [1, 200_000])
def test_a_column_that_is_only_called_id_becomes_metadata(last, filler):
    ids = ["0", "b", "c", "d", last]
    write("a.csv", "ID,text\n" + "".join(f"{name},w{n} {'x' * filler}\n" for n, name in enumerate(ids)))
    assert "line 6" in lda("train", "a.csv", *QUICK, "--keep-columns", "all", "-o", "m").stderr
    rows = table("m/documents.tsv")
    assert (list(rows.index), list(rows.ID)) == (list("12345"), ids)
    assert all(row["excerpt"].startswith(f"w{int(row['doc']) - 1}") for row in lda_json("documents", "m"))
    assert "line 6" in lda("train", "a.csv", *QUICK, "--id-column", "id", code=3).stderr
    lda("infer", "m", "a.csv", "-o", "theta.tsv")
    assert list(table(Path("theta.tsv")).index) == list("12345")


def test_infer_never_mixes_ids_with_numbers(planted_model):
    write("a.csv", "id,text\n" + "".join(f"{name},{'w001 ' * 60_000}\n" for name in "abcda"))
    assert "--id-column none" in lda("infer", planted_model, "a.csv", "-o", "theta.tsv", code=3).stderr
    assert not Path("theta.tsv").exists()
