"""What a command writes: never over an input, in the format that its name says, and with nothing private or harmful."""

import csv
import gzip
import json
import os
import pty
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import PLANTED, finish, lda, start, subjects, table, write

import lda_cli

ESCAPE = "\x1b]0;owned\x07\x9b2J"


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "infer m new -o new/1.txt",
        "infer m new -o new/theta.tsv",
        "infer m new -o linked/2.txt",
        "infer m new -o linked/theta.tsv",
        "infer m a.txt -o docs/1.txt",
        "infer m a.txt -o stop.txt",
        "infer m a.txt -o beta.txt",
        "infer m a.txt -o alias.txt",
        "infer m a.txt --stopwords more.txt -o more.txt",
        "infer m a.ldac -o vocab.txt",
        "infer m a.txt -c run.yaml -o run.yaml",
        "prepare new -o new/all.txt",
        "prepare a.txt --stopwords more.txt -o more.txt",
        "prepare a.ldac -o vocab.txt",
        "report m -o docs/1.txt",
        "report m -o stop.txt",
        "report m --corpus new -o new/page.html",
        "select new -k 2 --report new/page.html",
        "select a.txt -k 2 --stopwords more.txt --report more.txt",
        "export m --to ldavis -o docs/1.txt",
        "export m --to csv -o docs",
        "export m --to parquet -o docs/tables",
        "train new -k 2 -o linked/model",
    ],
)
def test_no_command_writes_over_or_among_its_inputs(command):
    for name in ("docs/1.txt", "new/1.txt", "linked/2.txt", "a.txt", "stop.txt", "more.txt"):
        write(name, "fig kiwi nut" if "1" in name or name == "a.txt" else "bolt")
    write("a.ldac", "1 0:2\n")
    write("vocab.txt", "fig\n")
    write("run.yaml", "seed: 1\n")
    Path("new/more").symlink_to("../linked")
    Path("alias.txt").symlink_to("a.txt")
    lda("train", "docs", "-k", 2, "-n", 2, "--stopwords", "stop.txt", "--beta", write("beta.txt", "fig 1"), "-o", "m")
    before = snapshot()
    assert "input" in lda(*command.split(), code=2).stderr
    assert snapshot() == before


def test_the_file_on_stdin_is_an_input(planted_model):
    with write("new.txt", "w001\n").open() as text:
        finish(start("infer", planted_model, "-", "-o", "new.txt", stdin=text), code=2)
    assert Path("new.txt").read_text() == "w001\n"


READERS = {
    "a.CSV": lambda name: pd.read_csv(name, dtype={"doc": str}),
    "a.Csv.GZ": lambda name: pd.read_csv(name, dtype={"doc": str}, compression="gzip"),
    "a.csv.tsv": lambda name: pd.read_csv(name, dtype={"doc": str}, sep="\t"),
    "a.JSONL": lambda name: pd.DataFrame(map(json.loads, Path(name).read_text().splitlines())),
    "a.json": lambda name: pd.DataFrame(json.loads(Path(name).read_text())),
    "a.Parquet": pd.read_parquet,
}


@pytest.mark.parametrize("name", READERS)
def test_infer_writes_the_format_that_the_name_says(planted_model, name, monkeypatch):
    monkeypatch.setattr("lda_cli.runtime.arrays.SLAB_CELLS", 500)
    lda("infer", planted_model, PLANTED / "corpus.txt", "--counts", "-o", "plain")
    lda("infer", planted_model, PLANTED / "corpus.txt", "--counts", "-o", name)
    expected, found = table("plain"), READERS[name](name).set_index("doc")
    assert list(found.index) == list(expected.index) and list(found) == list(expected)
    assert np.allclose(found, expected)
    lda("infer", planted_model, write("none.txt", ""), "-o", name)
    assert len(READERS[name](name)) == 0


def test_infer_writes_npy_and_refuses_what_it_cannot_write(planted_model):
    lda("infer", planted_model, PLANTED / "corpus.txt", "-o", "a.NPY")
    assert np.allclose(np.load("a.NPY"), lda_cli.load(planted_model).infer(PLANTED / "corpus.txt"))
    for command in (("infer", planted_model, PLANTED / "corpus.txt"), ("report", planted_model), ("prepare", "a.NPY")):
        assert "does not write .xlsx" in lda(*command, "-o", "a.XLSX", code=2).stderr


def test_csv_tables_are_whole_and_cannot_run_formulas():
    rows = {"id": ["=1+1", "b"], "@note": ["+x", "a,b"], "text": ["=SUM(A1) -x", "@y fig"]}
    pd.DataFrame(rows).to_csv("a.csv", index=False)
    lda("train", "a.csv", "-k", 2, "-n", 2, "-o", "m")
    lda("export", "m", "--to", "csv", "-o", "tables")
    for name in ("theta", "phi", "topics", "documents", "trace"):
        with Path(f"tables/{name}.csv").open() as exported, Path(f"m/{name}.tsv").open() as own:
            rows, exact = list(csv.reader(exported)), list(csv.reader(own, delimiter="\t"))
        assert [[cell.removeprefix("'") for cell in row[: len(exact[0])]] for row in rows] == exact  # less the names
        safe = [cell for row in rows for cell in row]
        assert all(cell[0] not in "=+-@" or cell[1].isdigit() and "+" not in cell for cell in filter(None, safe))  # noqa: RUF021
    assert table("tables/trace.csv", ",").log_likelihood.max() < 0  # numbers stay numbers


def test_a_model_does_not_hold_its_text_and_the_mallet_export_reads_it_again():
    text = subjects(20, range(2))
    backwards = "".join(" ".join(line.split()[::-1]) + "\n" for line in text.splitlines())
    for name, content in (("a", text), ("b", backwards)):
        lda("train", write(f"{name}.txt", content), "-k", 2, "-n", 5, "-o", name)
    assert all(path.read_bytes() == Path("b", path.name).read_bytes() for path in Path("a").glob("state.*"))

    export = "export", "a", "--to", "mallet-state", "-o", "state.gz"
    lda(*export)
    state = gzip.decompress(Path("state.gz").read_bytes())
    assert [line.split()[4] for line in state.decode().splitlines()[3:]] == text.split()
    lda("prepare", "a.txt", "-o", "copy.jsonl")
    Path("a.txt").unlink()
    assert "--corpus" in lda(*export, code=3).stderr
    assert "not the tokens" in lda(*export, "--corpus", "b.txt", code=3).stderr
    lda(*export, "--corpus", "copy.jsonl")
    assert gzip.decompress(Path("state.gz").read_bytes()) == state

    Path("a/state.tokens.npz").unlink()
    assert "state.tokens.npz" in lda(*export, "--corpus", "copy.jsonl", code=3).stderr
    lda("train", "copy.jsonl", "--init-from", "a", "-n", 2, "-o", "next")
    assert lda_cli.load("a").theta.shape == (20, 2)


def test_pages_show_only_the_metadata_that_was_asked_for():
    columns = {"email": ["ann@example.org"] * 9, "team": ["Blue"] * 9, "city": ["Oslo"] * 9}
    Path("private").mkdir()
    pd.DataFrame({**columns, "text": subjects(9, range(2)).splitlines()}).to_csv("private/a.csv", index=False)
    lda("train", "private/a.csv", "-k", 2, "-n", 2, "-o", "m")

    def shown(*options):
        page = lda("report", "m", "-o", "-", *options).stdout
        data = page.partition('id="data"')[2].partition("</script>")[0]
        return [name for name, values in columns.items() if values[0] in data]

    assert shown() == []
    assert shown("--by", "team") == ["team"]
    assert shown("--show", "City,team") == shown("--by", "team", "--show", "city") == ["team", "city"]
    lda("report", "m", "--show", "phone", code=2)
    lda("select", Path("private/a.csv").resolve(), "-k", 2, "-n", 2, "--report", "curves.html")
    assert "/private/" not in Path("curves.html").read_text()


def on_a_terminal(*arguments):
    ours, theirs = pty.openpty()
    process = start(*arguments, "-q", stdout=theirs, stderr=theirs, stdin=subprocess.DEVNULL)
    process.wait()
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    return shown


def test_escape_codes_never_reach_a_terminal_but_files_keep_them():
    write("a.csv", f"id,text\nx{ESCAPE},fig y{ESCAPE}\n")
    lda("train", "a.csv", "-k", 2, "-n", 2, "-o", "m")
    write("twice.csv", f"id,text\nx{ESCAPE},fig\nx{ESCAPE},nut\n")
    refused = "infer m twice.csv --id-column id"
    for command in ("infer m a.csv", "infer m a.csv -o /dev/stderr", "topics m --format tsv", refused):
        shown = on_a_terminal(*command.split())
        assert "owned" in shown and set("\x1b\x07\x9b").isdisjoint(shown)
    assert ESCAPE in lda("infer", "m", "a.csv").stdout


def test_pyldavis_gets_topics_numbered_from_1(planted_model):
    result = lda("export", planted_model, "--to", "ldavis", "-o", "-")
    assert json.loads(result.stdout)["start_index"] == 1 and "from 1" in result.stderr
