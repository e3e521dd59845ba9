"""--chunk and --metadata."""

import gzip
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import lda, lda_json, subjects, table, write
from hypothesis import given
from hypothesis import strategies as st

import lda_cli
from lda_cli.analysis.selection.split import split
from lda_cli.run.request import Request
from lda_cli.runtime.arrays import Block

TRAIN = "train", "books", "-k", 3, "-n", 30, "--chunk", 40, "--stopwords", "en", "--metadata", "books.csv", "-o", "m"


@pytest.fixture
def books():
    """Each has a passage on one subject, and then some on another."""
    for n in range(6):
        text = subjects(1, [n % 3], n) + "the of and " * 9 + subjects(n + 1, [(n + 1) % 3], n)
        write(f"books/{n}.txt", text)
    write("books.csv", "id,year,source\n" + "".join(f"{n},{1900 + n % 2},shelf\n" for n in reversed(range(6))))


@given(st.lists(st.lists(st.sampled_from(["fig", "nut", "the"]), max_size=40), max_size=5), st.integers(1, 12))
def test_passages_are_near_equal_and_lose_nothing(documents, size):
    documents = [["fig"], *documents]
    corpus = Request.of(documents, {"chunk": size, "drop_words": "the"}).read().corpus
    words = [corpus.vocabulary[word] for word in Block.join(corpus.blocks).words]
    assert words == [word for document in documents for word in document if word != "the"]
    for number, document in enumerate(documents, 1):
        lengths = corpus.lengths[np.array(corpus.labels.metadata["source"]) == str(number)]
        assert lengths.sum() == len(document) - document.count("the") and np.ptp(lengths) <= 1
        assert len(lengths) == max(1, int(lengths.sum() / size + 0.5))


def test_passages_keep_their_metadata_and_show_their_own_text(books):
    lda(*TRAIN)
    rows = table("m/documents.tsv")
    assert list(rows.columns) == ["tokens", "folder", "year", "source_", "source"]
    assert list(rows.index[:3]) == ["0.txt#1", "0.txt#2", "1.txt#1"] and set(rows.tokens) == {40}
    assert list(rows.year[:3]) == [1900, 1900, 1901]
    subject = [words[0][:2] for words in lda_cli.load("m").top_words(1)]
    for row in lda_json("documents", "m", "--top", 5):
        assert {word[:2] for word in row["excerpt"].split() if word[0] == "s"} == {subject[row["topic"]]}
    lda("export", "m", "--to", "mallet-state", "-o", "state.gz")
    assert len(gzip.decompress(Path("state.gz").read_bytes()).splitlines()) == 3 + rows.tokens.sum()


def test_every_view_rolls_up_to_the_mean_over_tokens(books):
    lda(*TRAIN)
    expected = table("m/theta.tsv").groupby(table("m/documents.tsv").source).mean()
    for row in lda_json("documents", "m", "--roll-up"):
        assert row["share"] == pytest.approx(expected.loc[row["doc"]].iloc[row["topic"]], abs=1e-6)
        assert row["excerpt"].startswith(Path("books", row["doc"]).read_text()[:20])
    even_years = [row for row in lda_json("trends", "m", "--by", "year", "--roll-up") if row["group"] == "1900"]
    assert np.allclose([row["share"] for row in even_years], expected[::2].mean()) and even_years[0]["documents"] == 3

    assert [row["doc"] for row in lda_json("infer", "m", "books")] == list(table("m/theta.tsv").index)
    inferred = lda_json("infer", "m", "books", "--roll-up", "--counts")
    assert [(row["doc"], row["known"]) for row in inferred] == [(f"{n}.txt", 40 * (n + 2)) for n in range(6)]
    assert np.allclose(lda_cli.load("m").infer("books", roll_up=True), expected, atol=0.02)
    for options, shown in (([], True), (["--roll-up"], False)):
        lda("report", "m", "--by", "year", *options)
        assert (".txt#" in Path("m.html").read_text()) == shown


def test_more_chunks_of_the_same_sources_do_not_narrow_a_trend(books):
    widths = []
    for size in (40, 10):
        lda(*TRAIN, "--chunk", size)
        widths.append(np.mean([row["high"] - row["low"] for row in lda_json("trends", "m", "--by", "year")]))
    assert widths[1] == pytest.approx(widths[0], rel=0.15)


def test_min_df_counts_sources_and_select_keeps_them_whole():
    documents = [[f"name{n}", "fig", f"w{n % 10}"] * 20 for n in range(20)]
    assert "name0" not in Request.of(documents, {"chunk": 6, "min_df": 2}).read().corpus.vocabulary
    training, test = split(Request.of(documents, {"chunk": 6}).read().corpus, 0.2, seed=0)
    assert (training.n_documents, test.n_documents) == (160, 40)
    assert sum(word.startswith("name") for word in training.vocabulary) == 16


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,year\n0.txt,1\nl.txt,2\n", "documents, such as '1.txt'. Among its ids that match no document is 'l.txt'"),
        ("id,year\n0.txt,1\n0.txt,2\n", "line 3: the id '0.txt' is repeated"),
        ("file,year\n0.txt,1\n", "Choose one with --id-column"),
    ],
)  # fmt: skip
def test_metadata_that_does_not_match_is_refused(books, content, cause):
    write("books.csv", content)
    assert cause in lda(*TRAIN, code=3).stderr


def test_metadata_may_lie_in_the_folder_and_a_change_to_it_is_a_change(books):
    rows = "File;year\n" + "".join(f"{n}.txt;1900\n" for n in range(7))
    command = "train", "books", "-k", 2, "-n", 2, "--metadata", write("books/list.csv", rows), "--id-column", "file"
    assert "no document for 1 row, such as '6.txt'" in lda(*command, "-o", "m").stderr
    assert "up to date" in lda(*command, "-o", "m", "--update").stderr
    write("books/list.csv", rows.replace("1900", "1950"))
    lda(*command, "-o", "m", "--update")
    assert {row["year"] for row in lda_json("documents", "m") if row["excerpt"]} == {"1950"}
    assert len(lda_json("infer", "m", shutil.copytree("books", "copy"))) == 6


def test_metadata_is_joined_by_ids_of_any_name_and_never_by_chance():
    def joined(corpus, metadata, *options, code=0):
        files = (
            write("a.csv", corpus + ",text\n2,two\n1,one\n"),
            "--metadata",
            write("b.csv", metadata + ",n\n1,a\n2,b\n"),
        )
        return lda("prepare", *files, *options, "--to", "csv", "-o", "-", code=code)

    for names in (("id", "key"), ("key", "id"), ("key", "key")):
        assert joined(*names, "--id-column", "key").stdout == "id,n,text\n2,b,two\n1,a,one\n"
    assert "no column of ids" in joined("key", "id", code=3).stderr
    assert "no column of ids" in joined("id", "id", "--id-column", "none", code=3).stderr


def test_what_has_no_chunks_or_no_order_is_refused(planted_model):
    assert "without --chunk" in lda("documents", planted_model, "--roll-up", code=2).stderr
    lda("infer", planted_model, write("a.txt", "w001 w002"), "--roll-up", code=2)
    assert "has only 1" in lda("train", "a.txt", "-k", 1, "--chunk", 1, "--min-df", 2, code=2).stderr
    assert "no order" in lda("train", write("a.ldac", "1 0:9\n"), "-k", 1, "--chunk", 3, code=2).stderr
