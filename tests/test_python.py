"""The Python API."""

import copy
import io
import json
import multiprocessing
import operator
import pickle
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
import pytest
import scipy.sparse
from helpers import PLANTED, lda, lda_json, results, subjects, table, write

import lda_cli

TEXTS = ["fig kiwi fig", "", "bolt nut", "kiwi"]
WORDS = ["nut", "fig", "kiwi", "bolt"]
COUNTS = np.array([[0, 2, 1, 0], [0, 0, 0, 0], [1, 0, 0, 1], [0, 0, 1, 0]])
BAGS = [[(word, count) for word, count in enumerate(row) if count] for row in COUNTS]
WITH_GAP = [TEXTS[0], None, *TEXTS[2:]]
SHAPES = {
    "generator": lambda: (iter(TEXTS), {}),
    "tokens": lambda: ([text.split() for text in TEXTS], {}),
    "printed tokens": lambda: (pd.Series([str(text.split()) for text in TEXTS]), {}),
    "array of text": lambda: (np.array(TEXTS), {}),
    "nan": lambda: ([TEXTS[0], float("nan"), *TEXTS[2:]], {}),
    "series": lambda: (pd.Series(WITH_GAP, index=[9, 3, 3, 1]), {}),
    "nullable series": lambda: (pd.Series(WITH_GAP, dtype="string"), {}),
    "series of tokens": lambda: (pd.Series(WITH_GAP).str.split(), {}),
    "frame": lambda: (pd.DataFrame({"year": [1, 2, None, 4], "Text": WITH_GAP}), {}),
    "frame of tokens": lambda: (pd.DataFrame({0: [np.array(text.split()) for text in TEXTS]}), {"text_column": 0}),
    "records": lambda: ([{"body": text} if text else {} for text in TEXTS], {"text_column": "body"}),
    "bags": lambda: (BAGS, {"vocabulary": dict(enumerate(WORDS))}),
    "dense": lambda: (COUNTS.astype(np.float32), {"vocabulary": np.array(WORDS)}),
    "csr": lambda: (scipy.sparse.csr_matrix(COUNTS), {"vocabulary": {word: n for n, word in enumerate(WORDS)}}),
    "coo": lambda: (scipy.sparse.coo_array(COUNTS.astype(np.uint8)), {"vocabulary": pd.Index(WORDS)}),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_of_the_same_documents_gives_the_same_numbers(shape):
    plain = lda_cli.train(TEXTS, 2, iterations=5)
    documents, options = SHAPES[shape]()
    model = lda_cli.train(documents, np.int64(2), iterations=5, **options)
    assert model.vocabulary == plain.vocabulary
    assert np.array_equal(model.theta, plain.theta) and np.array_equal(model.phi, plain.phi)
    documents, options = SHAPES[shape]()
    assert np.array_equal(plain.infer(documents, **options), plain.infer(TEXTS))


@pytest.mark.parametrize(
    ("documents", "options", "cause"),
    [
        *((thing, {}, "cannot read") for thing in (None, 7, b"fig", {"a": "fig"}, {"fig"}, [b"fig"], ["fig", 3])),
        (pyarrow.table({"text": TEXTS}), {}, "cannot read this Table"),
        (np.arange(4), {}, "cannot read"),
        ([["fig", None]], {}, "document 1: a token must be text"),
        (["fig", "\ud800"], {}, "document 2: the text is not valid Unicode"),
        ([{"text": "fig"}, "nut"], {}, "document 2: expected a record"),
        ([[(0, 1)], "nut"], {}, "document 2: expected (id, count)"),
        (np.array([["d1", "fig kiwi"]]), {}, "a table's row"),
        (list(zip("abcd", TEXTS, strict=True)), {}, "document 1: this seems to be a table's row"),
        ([{"text": iter(["fig"])}], {}, "the text is a list_iterator"),
        ([[(0, 10**400)]], {}, "ordinary numbers"),
        ("", {}, "no such file"),
        (TEXTS, {"output": "/dev/null/m"}, "cannot write here"),
        (TEXTS, {"init_from": "x" * 300}, "must be a path"),
        ([[1, 0], [0, 2]], {}, "ids or counts"),
        ("some text, not a path " * 50, {}, "no such file"),
        (pd.DataFrame({"body": TEXTS}), {}, "no column 'text'"),
        (pd.DataFrame({"id": [1, 1], "text": TEXTS[:2]}), {"id_column": "id"}, "document 2: the id '1' is repeated"),
        (pd.DataFrame(COUNTS, columns=WORDS), {}, "frame.to_numpy()"),
        (COUNTS, {}, "needs vocabulary"),
        (COUNTS, {"vocabulary": WORDS[:3]}, "3 words, but the matrix has 4 columns"),
        (COUNTS, {"vocabulary": set(WORDS)}, "in the order of their ids"),
        (COUNTS / 2, {"vocabulary": WORDS}, "document 1: the count 0.5 is fractional"),
        (-COUNTS, {"vocabulary": WORDS}, "negative"),
        (BAGS, {"vocabulary": WORDS[:3]}, "document 3: the word id 3 is outside"),
        (TEXTS, {"vocabulary": WORDS}, "means nothing"),
        (TEXTS, {"beta": np.ones(4)}, "--beta must be auto, one number, or a file"),
        (TEXTS, {"iterations": 2.5}, "a whole number"),
        (TEXTS, {"tokenize": "no"}, "True or False"),
        (TEXTS, {"alpha": ["a", "b"]}, "a number"),
        (TEXTS, {"iteration": 5}, "Did you mean 'iterations'"),
    ],
)
def test_anything_else_is_refused(documents, options, cause):
    with pytest.raises(lda_cli.LdaError) as caught:
        lda_cli.train(documents, 2, **options)
    assert cause in str(pickle.loads(pickle.dumps(caught.value)))


def test_a_frame_gives_the_folder_that_its_file_would():
    frame = pd.DataFrame({"id": list("abcd"), "year": [2001, None, 2003, 2003], "text": WITH_GAP})
    write("a.csv", "id,year,text\na,2001,fig kiwi fig\nb,,\nc,2003,bolt nut\nd,2003,kiwi\n")
    lda("train", "a.csv", "-k", 2, "-n", 5, "-o", "file")
    for given in (frame, frame.set_index("id"), frame.set_index("id").rename_axis(None), frame.to_dict("records")):
        lda_cli.train(given, 2, iterations=5).save("m")
        assert results("m") == results("file")
        assert Path("m/documents.tsv").read_text() == Path("file/documents.tsv").read_text()
    assert lda_cli.train(frame, 2, iterations=5, output="m", update=True).up_to_date
    assert not lda_cli.train(frame.assign(year=1), 2, iterations=5, output="m", update=True).up_to_date


def test_metadata_that_json_cannot_hold_is_kept_as_text():
    model = lda_cli.train([{"text": "fig", "places": {(1, 2): "Oslo"}}], 1, iterations=1, keep_columns="all")
    assert list(model.to_frame("documents").places) == ["{(1, 2): 'Oslo'}"]


def test_a_series_gives_its_index_of_text_as_ids():
    assert list(lda_cli.train(pd.Series(TEXTS, list("abcd")), 2, iterations=1).to_frame("theta").index) == list("abcd")


def test_training_writes_nothing_and_needs_no_extra():
    script = """if True:
        import os, sys, lda_cli
        def watch(event, arguments):
            writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
            assert not writes and event not in ("os.mkdir", "tempfile.mkstemp", "tempfile.mkdtemp"), arguments
        sys.addaudithook(watch)
        sys.modules["sklearn"] = sys.modules["pandas"] = None
        model = lda_cli.train(["fig kiwi", "bolt nut"] * 50, 2, iterations=20)
        model.infer(["fig"]), model.evaluate(["fig kiwi"]), model.theta, model._repr_html_()
        for needs_an_extra in (lambda: lda_cli.LDA, model.to_frame):
            try:
                needs_an_extra()
            except lda_cli.LdaError as error:
                print(error)
    """
    said = subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True)
    assert said.stdout.count("pip install") == 2, said.stderr


def test_training_and_saving_leave_signals_alone(monkeypatch):
    monkeypatch.delattr(signal, "signal")
    lda_cli.train(TEXTS, 2, iterations=5, output="m").save("again")
    assert results("m") == results("again")


@pytest.mark.parametrize("kind", ["lda", "plsa", "mixture", "unigram"])
def test_a_model_survives_saving_and_pickling(kind, monkeypatch):
    monkeypatch.setattr("lda_cli.runtime.spool.SPOOL_BYTES", 1000)
    options = {} if kind == "unigram" else {"topics": 3, "iterations": 5}
    model = lda_cli.train(PLANTED / "corpus.txt", model=kind, **options)
    model.save("m")
    loaded = lda_cli.load("m")
    assert loaded.manifest == model.manifest == json.loads(Path("m/model.json").read_text())
    pickles = [pickle.dumps(model), pickle.dumps(loaded)]
    shutil.move("m", "moved")
    for twin in (*map(pickle.loads, pickles), copy.deepcopy(loaded)):
        assert np.array_equal(twin.theta, model.theta)
        assert np.array_equal(twin.infer(["w001 w002"]), model.infer(["w001 w002"]))
        twin.save("again")
        assert twin.manifest["files"] == model.manifest["files"]


def test_a_model_goes_to_a_worker_process(planted_model):
    model = lda_cli.load(planted_model)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert np.array_equal(pool.apply(model.infer, (["w001 w002"],)), model.infer(["w001 w002"]))
        assert np.array_equal(
            pool.apply(operator.attrgetter("phi"), (lda_cli.load(PLANTED),)), lda_cli.load(PLANTED).phi
        )


@pytest.mark.parametrize("name", ["theta", "phi", "topics", "documents", "trace"])
def test_frames_are_the_folder_s_tables(planted_model, name):
    frame = lda_cli.load(planted_model).to_frame(name)
    stored = frame.drop(columns="name") if name == "topics" else frame
    pd.testing.assert_frame_equal(stored, table(planted_model / f"{name}.tsv"), check_index_type=False)


def test_a_notebook_shows_topics_as_text():
    shown = lda_cli.train([["<b>fig</b>", "new york"]], 2, iterations=2)._repr_html_()
    assert "<b>" not in shown and "&lt;b&gt;fig" in shown and "new_york" in shown


def test_the_methods_return_what_the_commands_print():
    frame = pd.DataFrame({"text": subjects(40, range(3)).splitlines(), "day": pd.date_range("2020-12-12", periods=40)})
    model = lda_cli.train(frame, 3, iterations=20, output="m")
    other = lda_cli.train(frame, 2, iterations=20, output="other")
    held_out = write("held.txt", subjects(10, range(3), seed=1))
    assert model.evaluate(io.StringIO(held_out.read_text()), window=5) == lda_json(
        "evaluate", "m", held_out, "--window", 5
    )
    assert model.trends("day:year", topics=[2]) == lda_json("trends", "m", "--by", "day:year", "--topic", 2)
    assert model.compare(other, top=3) == lda_json("compare", "m", "other", "--top", 3)
