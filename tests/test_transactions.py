"""Outputs that fail or are killed: no mixed export, no replaced names, and no rows left on disk."""

import errno
import itertools
import os
import shutil
from pathlib import Path

import pytest
from helpers import lda, write

from lda_cli.store import transaction


def read_files(directory):
    return {path.name: path.read_bytes() for path in Path(directory).iterdir()}


@pytest.fixture(params=["anonymous", "named"])
def temporary_file_kind(request, monkeypatch):
    if request.param == "named":
        monkeypatch.setattr(transaction, "DESCRIPTOR_DIRECTORY", Path("missing"))


def fail_call(monkeypatch, function_name, call_number):
    """Make one call of a function in `os` fail as a full disk does."""
    function, calls = getattr(os, function_name), itertools.count(1)

    def call_or_fail(*arguments, **keywords):
        if next(calls) == call_number:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return function(*arguments, **keywords)

    monkeypatch.setattr(os, function_name, call_or_fail)


@pytest.mark.usefixtures("temporary_file_kind")
@pytest.mark.parametrize(
    ("output_format", "function_name", "call_number"),
    [("csv", "fsync", 2), ("parquet", "fsync", 5), ("csv", "replace", 3), ("csv", "replace", 10)],
)
def test_a_failed_export_leaves_every_old_table(planted_model, monkeypatch, output_format, function_name, call_number):
    for name in ("theta", "phi", "topics", "documents", "trace", "notes"):
        write(f"tables/{name}.{output_format}", f"old {name}")
    expected = read_files("tables")
    fail_call(monkeypatch, function_name, call_number)
    assert "No space left" in lda("export", planted_model, "--to", output_format, "-o", "tables", code=1).stderr
    assert read_files("tables") == expected


def test_no_step_of_a_commit_has_an_old_file_beside_a_new_one(monkeypatch):
    paths = [write(f"tables/{name}", "old") for name in "abc"]
    observed, replace = [], os.replace

    def replace_and_observe(source, destination):
        replace(source, destination)
        observed.append({path.read_text() for path in paths if path.exists()})

    monkeypatch.setattr(os, "replace", replace_and_observe)
    with transaction.Transaction() as files:
        for path in paths:
            with files.stage_file(path) as file:
                file.write(b"new")
    assert observed and {"old", "new"} not in observed
    assert read_files("tables") == dict.fromkeys("abc", b"new")


@pytest.mark.usefixtures("temporary_file_kind")
def test_a_replaced_file_keeps_its_mode():
    write("out.txt", "old").chmod(0o600)
    lda("prepare", write("in.txt", "fig\n"), "-o", "out.txt")
    assert (Path("out.txt").read_text(), Path("out.txt").stat().st_mode & 0o777) == ("fig\n", 0o600)


def test_a_failed_prepare_leaves_the_old_corpus_with_its_vocabulary(monkeypatch):
    lda("prepare", write("old.txt", "fig kiwi\n"), "-o", "out/corpus.ldac")
    expected = read_files("out")
    fail_call(monkeypatch, "replace", 2)
    lda("prepare", write("new.txt", "nut\n"), "-o", "out/corpus.ldac", code=1)
    assert read_files("out") == expected


@pytest.mark.parametrize("name", ["names.tsv", "names.set-aside.tsv", "Names.TSV"])
def test_no_output_replaces_the_names_of_any_model(planted_model, name):
    shutil.copytree(planted_model, "other")
    write(f"other/{name}", "topic\tname\n")
    Path("link.tsv").symlink_to(f"other/{name}")
    corpus = write("new.txt", "w001\n")
    for command in (("assign", "other"), ("infer", planted_model), ("prepare",)):
        for output in (f"other/{name}", "link.tsv"):
            assert "Write somewhere else" in lda(*command, corpus, "-o", output, code=2).stderr
    assert Path("other", name).read_text() == "topic\tname\n"


def test_names_tsv_is_an_ordinary_name_outside_a_model():
    lda("prepare", write("in.txt", "fig\n"), "-o", "names.tsv")
    assert "fig" in Path("names.tsv").read_text()
