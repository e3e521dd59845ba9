"""Which row of a CSV, a TSV or a workbook is the header."""

import csv
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from helpers import write

from lda_cli.corpus import formats
from lda_cli.errors import InputError
from lda_cli.settings import Reading


@pytest.fixture(params=["csv", "tsv", "xlsx"])
def write_table(request):
    """Return a function that writes rows given as `a,b/c,d`."""

    def write_rows(text):
        rows = [line.split(",") for line in text.split("/")]
        path = Path(f"table.{request.param}")
        if request.param == "xlsx":
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append([cell or None for cell in row])
            book.save(path)
        else:
            with path.open("w", newline="") as file:
                csv.writer(file, delimiter="," if request.param == "csv" else "\t").writerows(rows)
        return path

    return write_rows


def read_texts(path, **options):
    return "".join(chunk.lines for chunk in formats.read(path, Reading(**options))).splitlines()


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("channel,state,text/web,CA,late/text,ID,thanks/web,TX,lost", ["late", "thanks", "lost"]),
        ("channel,state,text/text,ID,thanks/web,TX,lost", ["thanks", "lost"]),
        (",state,text/a,,late/text,ID,thanks", ["late", "thanks"]),
        ("text,state,/late,,/text,ID,note", ["late", "text"]),
        ("channel,text/text,my parcel is late/,/web,lost", ["my parcel is late", "lost"]),
        ("Survey,,/,,/id,kind,text/1,text,fig", ["fig"]),
        ("Text/Exported today/id,text/1,fig/2,nut", ["fig", "nut"]),
        ("Exported,2024/Source,web/id,kind,text/1,a,fig", ["fig"]),
        ("Details,,Values,/id,text,2020,2021/1,fig,3,4", ["fig"]),
        ("Survey//text/fig/nut", ["fig", "nut"]),
        ("My survey/text/fig", ["fig"]),
        ("# Exported today/# From the web/text/fig", ["fig"]),
        ("kind,date,text/discrete,time,string/class,,meta include=True/a,2024,fig", ["fig"]),
        ("kind,text/delay bags,s/c,m/delay,fig", ["fig"]),
        ("size,text/continuous,string/,/3,fig", ["fig"]),
    ],
)
def test_every_data_row_and_no_other_is_a_document(write_table, rows, expected):
    assert read_texts(write_table(rows)) == expected


@pytest.mark.parametrize(
    "rows",
    [
        "channel,state,body/web,CA,late/text,ID,thanks",
        "channel,state,body/text,ID,thanks",
        ",channel,body/a,text,thanks",
        "channel,body/1,text,thanks",
        "Survey/channel,body/web,late//text,thanks",
        "body/late/text/lost",
        "body/text/lost",
    ],
)
def test_a_value_never_stands_in_for_a_missing_text_column(write_table, rows):
    with pytest.raises(InputError, match=r"no column 'text'.*'body'.*below a full row"):
        read_texts(write_table(rows))


@pytest.mark.parametrize(
    "content", ['id,body\n1,"late\n\ntext\nagain"\n', "body\nlate\nthanks, text\nlost\n", "id;body\n1;a,text\n2;b\n"]
)
def test_part_of_a_cell_is_not_the_header(content):
    with pytest.raises(InputError, match="line 1: no column 'text'"):
        read_texts(write("a.csv", content))


def test_a_line_inside_a_quoted_title_is_not_the_header():
    assert read_texts(write("a.csv", '"Columns:\nid,text\n"\nid,kind,text\n1,a,fig\n')) == ["fig"]


def test_commas_in_one_column_of_text_do_not_make_a_header():
    assert read_texts(write("a.tsv", "text\nthanks, text\nlate, again\n")) == ["thanks, text", "late, again"]


def test_a_heading_may_span_lines():
    (chunk,) = formats.read(write("a.csv", 'id,"How was\nit?",text\n1,good,fig\n'), Reading())
    assert (chunk.labels.ids, chunk.labels.metadata) == (["1"], {"How was\nit?": ["good"]})


def test_repeated_headings_keep_every_column(write_table):
    (chunk,) = formats.read(write_table("a,text,a,a_,,column_5/1,fig,2,3,4,5"), Reading())
    assert chunk.labels.metadata == {"a": ["1"], "a__": ["2"], "a_": ["3"], "column_5_": ["4"], "column_5": ["5"]}


def test_a_data_frame_keeps_repeated_columns():
    (chunk,) = formats.read(pd.DataFrame([["x", "fig", "y"]], columns=["a", "text", "a"]), Reading())
    assert chunk.labels.metadata == {"a": ["x"], "a_": ["y"]}


@pytest.mark.parametrize("name", ["text", "id"])
def test_a_repeated_text_or_id_column_is_refused(write_table, name):
    with pytest.raises(InputError, match=f"two columns are named '{name}'"):
        read_texts(write_table(f"id,text,{name}/1,fig,2"))
