import bz2
import csv
import gzip
import io
import json
import lzma
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from helpers import PLANTED, lda, lda_json, results, table, trace, write
from hypothesis import given
from hypothesis import strategies as st

import lda_cli
from lda_cli.run.request import Request
from lda_cli.settings import OUTPUT_FORMATS

WORD = st.text(st.sampled_from("abé水\"',;=#:%1-\\"), min_size=1, max_size=4)
DOCUMENTS = st.lists(st.lists(WORD, max_size=8), min_size=1, max_size=8).filter(any)
CELL = st.text(st.sampled_from("a0 \t\n\",;='é"), max_size=6)
CLEAN = [Counter(fig=2, kiwi=1), Counter(), Counter(nut=1)]


def read(path, **options):
    corpus = Request.of(path, options).read().corpus
    blocks = (block.part(d, d + 1) for block in corpus.blocks for d in range(block.n_documents))
    return [Counter(corpus.vocabulary[word] for word in block.words) for block in blocks], corpus.labels


@pytest.mark.parametrize("target", OUTPUT_FORMATS)
@given(documents=DOCUMENTS)
def test_every_format_round_trips(target, documents):
    write("in.jsonl", "".join(json.dumps({"id": f"d{i}", "text": words}) + "\n" for i, words in enumerate(documents)))
    lda("prepare", "in.jsonl", "--to", target, "-o", "out")
    assert read("out", input_format=target)[0] == list(map(Counter, documents))


@pytest.mark.parametrize("target", ["csv", "tsv", "jsonl"])
@given(rows=st.dictionaries(CELL.filter(str.strip), CELL, min_size=1, max_size=5))
def test_ids_and_metadata_survive(target, rows):
    write(
        "in.jsonl", "".join(json.dumps({"id": key, "note": note, "text": "a b"}) + "\n" for key, note in rows.items())
    )
    lda("prepare", "in.jsonl", "-o", f"out.{target}")
    labels = read(f"out.{target}")[1]
    assert list(zip(labels.ids, labels.metadata["note"], strict=True)) == list(rows.items())


@pytest.mark.parametrize("target", [*OUTPUT_FORMATS, "parquet"])
@given(
    edits=st.lists(
        st.tuples(
            st.floats(0, 1),
            st.integers(0, 9),
            st.sampled_from([b"", b"\n", b'"', b"-", b":", b" ", b"\xff", b"9" * 12, b"nan", b"."]),
        ),
        max_size=3,
    )
)
def test_damaged_files_exit_3_and_never_crash(target, edits):
    if target == "parquet":
        pd.DataFrame({"text": ["fig kiwi fig", "nut"]}).to_parquet("out")
    else:
        lda("prepare", write("in.txt", "fig kiwi fig\n\nnut\n"), "--to", target, "-o", "out")
    data = Path("out").read_bytes()
    for place, cut, added in edits:
        data = data[: int(place * len(data))] + added + data[int(place * len(data)) + cut :]
    result = lda("prepare", write("out", data), "--input-format", target, "-o", "again.txt", code=(0, 3))
    assert result.exit_code == 0 or "Error: out" in result.stderr


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", b"\xef\xbb\xbffig kiwi fig\r\n\r\nnut"),
        ("a.txt", "fig\u00a0kiwi\tfig\r\rnut\r"),
        ("a.txt.gz", gzip.compress(b"fig kiwi fig\n\nnut\n")),
        ("a.txt.bz2", bz2.compress(b"fig kiwi fig\n\nnut\n")),
        ("a.txt.xz", lzma.compress(b"fig kiwi fig\n\nnut\n")),
        ("a.CSV", 'My export;;\n\nID;Text;\n1;"fig\nkiwi fig";\n;;\n2;;\n3;nut;\n'),
        ("a.csv", 'sep=,\nid, text\n1, "fig kiwi fig"\n2,\nid, text\n3, nut\n'),
        ("a.csv", 'id,text\n1,"fig' + " " * 200_000 + 'kiwi fig"\n2,\n3,nut\n'),
        ("a.tsv", 'note\ttext\n"Oh" he said\tfig kiwi fig\n"open\t\nx\tnut\n'),
        ("a.tsv", 'id\ttext\tnote\n1\tfig kiwi fig\t\n2\t\t\n"3"\tnut\t"a" b\n'),
        ("a.csv", "Survey export, text\nid,text\n1,fig kiwi fig\n2,\n3,nut\n"),
        ("a.jsonl", '{"Text": "fig kiwi fig"}\n\n{"id2": 1, "text": null}\n{"TEXT": ["nut"]}\n'),
        ("a.json", '[{"text":"fig kiwi fig"},{"text":""},\n {\n  "text": "nut"\n }\n]'),
        ("a.csv", 'venue,text\n"On "Figs"",fig kiwi fig\nx,\ny,nut\n'),
        ("a.mallet", "1 en fig kiwi fig\n2 en\n3\t\tnut\n"),
        ("a.dat", "3\nfig kiwi fig\n\nnut\n\n"),
        ("a.dat", "2 1:1.0 0:2\n0\n1 2:1\n"),
        ("a.svm", "# note\n1 qid:4 1:2 2:1 # more\n0\n1,2 3:1e0"),
        ("a.svm", "1 0:2 1:1\n0\n1 2:1"),
        ("docword.a.txt", "3   \n3\n3\n3 3 1\n1 1 2\n\n1 2 1\n"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_files_as_people_save_them(name, content):
    write("vocab.txt", "\ufefffig\r\nkiwi\r\nnut\r\n\r\n")
    assert read(write(name, content))[0] == CLEAN


@pytest.mark.parametrize(
    "matrix",
    [
        np.array([[1, 0, 2], [0, 3, 0]]),
        np.array([[1, 2], [2, 0]]),
        scipy.sparse.csc_array([[0, 10.0, 2], [120, 0, 0], [0, 0, 0], [0, 0, 0]]),
        scipy.sparse.coo_array([[1, 2], [2, 0]]),
        scipy.sparse.coo_array(np.array([[1, 2], [3, 0]], np.uint32)),
    ],
)
def test_what_scipy_writes(matrix):
    scipy.io.mmwrite("a.mtx", matrix)
    rows = scipy.sparse.coo_array(matrix).toarray()
    assert read("a.mtx")[0] == [Counter({str(i + 1): n for i, n in enumerate(row) if n}) for row in rows]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "key,body\n1,a\n", "line 1: no column 'text'. The columns are: 'key', 'body'"),
        ("a.tsv", "1\tfruit\tfig kiwi\n", "--input-format mallet"),
        ("a.csv", "".join(f"c{n}," for n in range(40)) + "Abstract\n", "'c39', 'Abstract'"),
        ("a.csv", "".join(f"c{n}," for n in range(340)) + "Abstract\n", "'c299' and 41 more"),
        ("a.csv", '{"body": "fig"}\n', "--input-format jsonl"),
        ("a.jsonl", '{"data": {"text": "fig"}}\n', "The columns are: 'data.text'"),
        ("a.mallet", b"\xac\xed\0\5sr", "MALLET's binary format"),
        ("a.xls", b"\xd0\xcf\x11\xe0\0", "Save it as .xlsx"),
        ("a.csv", "id,text\n1,a, b\n", "line 2: 3 cells, but the header has 2"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', "line 2: bad quoting"),
        ("a.jsonl", '{"text": "a"}\n{"text"\n', "line 2: not JSON"),
        ("a.ldac", "1 0:1\n1 0:0.25\n", "line 2: the count 0.25 is fractional"),
        ("a.ldac", "1 0:3000000000\n", "line 1: the count 3000000000 is above the limit"),
        ("a.ldac", "2 0:1\n", "line 1: the line declares '2' pairs, but has 1"),
        ("a.uci", "2\n3\n2\n1 1 1\n", "declares 2 entries, but 1 follow"),
        ("a.uci", "2\n3\n1\n3 1 1\n", "line 4: the document id 3 is outside"),
        ("a.csv", "id,type,body\n1,text,apple pie\n2,html,dog\n", "The columns are: 'id', 'type', 'body'"),
        ("a.csv", "id,text,year\n2,dog\ncat mouse,2021\n", "line 3: this seems to continue the row above"),
        ("a.json", '[\n {\n  "text": "a"\n },\n', "may be cut short"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b\n{"text": "c"}', "line 2: not JSON"),
        ("a.json", '["fig", "nut"]', "line 1: expected an object"),
        ("a.mallet", "d1,X,apple pie now\n", "not commas"),
        ("a.xlsx", "PK\3\4\0", "not a readable Excel workbook"),
        ("a.txt", "2 0:1 5:2\n1 3:1\n", "--input-format ldac"),
        ("a.txt", "0 1:1 5:2\n0 3:1\n", "--input-format svmlight"),
        ("a.txt", "2\n3\n1\n1 1 1\n", "--input-format uci"),
        ("a.txt", "2\na b\nc d\n", "--input-format gibbslda"),
        ("a.txt", "id,text\n1,a b\n", "--input-format csv"),
        ("a.txt", '{"text": "a b"}\n', "--input-format jsonl"),
        ("a.txt", "d1\tx\ta b\nd2\tx\tc d\n", "--input-format mallet"),
    ],
)
def test_refusals_name_the_line_and_cause(name, content, cause):
    assert cause in lda("train", write(name, content), "-k", 1, code=3).stderr


def test_nested_text_is_named_by_its_path_and_json_needs_no_suffix():
    write("dump", '{"data": {"id": "a", "text": "fig"}, "n": {"x": 1}}\n')
    documents, labels = read("dump", text_column="data.text", id_column="data.id")
    assert (documents, labels.ids, list(labels.metadata)) == ([Counter(fig=1)], ["a"], ["n"])


@given(
    st.lists(st.text('a \n[]{},"', max_size=9), min_size=1, max_size=6), st.sampled_from([None, 1]), st.integers(1, 40)
)
def test_json_reads_alike_however_it_is_laid_out_and_cut(notes, indent, size):
    records = [{"text": "fig", "note": note} for note in notes]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("lda_cli.corpus.source.CHUNK_CHARACTERS", size)
        for text in (json.dumps(records, indent=indent), "\n".join(json.dumps(one, indent=indent) for one in records)):
            assert read(write("a.json", text + "\n"))[1].metadata == {"note": notes}


def test_parquet_with_nanoseconds_and_bytes():
    times = pd.to_datetime(["2020-03-05 10:00:00.123456789"])
    pd.DataFrame({"text": ["fig"], "date": times, "sha": [b"\xff"]}).to_parquet("a.parquet")
    assert read("a.parquet")[1].metadata == {"date": ["2020-03-05 10:00:00.123456"], "sha": ["\\xff"]}


def test_a_stray_quote_in_tsv_does_not_swallow_rows():
    assert read(write("a.tsv", 'id\ttext\n1\t"hello\n2\tmiddle\n3\t6 foot 2"\n'))[1].ids == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("vocabulary", "name", "content", "cause"),
    [
        ("word\nfig\nkiwi\n", "a.ldac", "2 0:1 1:1\n", "seems to be a heading"),
        ("2\n0\tfig\t1\n1\tkiwi\t1\n", "a.ldac", "2 0:1 1:1\n", "one word a line"),
        ("fig\nkiwi\nnut\n", "a.svm", "0 1:1 2:2\n", "--first-id"),
        ("fig\nkiwi\nnut\n", "a.uci", "3\n2\n1\n1 1 1\n", "transpose"),
    ],
)
def test_a_vocabulary_that_may_not_fit_is_refused(vocabulary, name, content, cause):
    write("vocab.txt", vocabulary)
    assert cause in lda("train", write(name, content), "-k", 1, code=3).stderr


def test_reading_options_are_used_or_refused():
    write("vocab.txt", "fig\nkiwi\nnut\n")
    assert read(write("a.svm", "0 1:1 2:2\n"), first_id=0)[0] == [Counter(kiwi=1, nut=2)]
    assert lda("prepare", "-", "--text-column", "body", "-o", "-", stdin="id,body\n1,fig\n").stdout == "fig\n"
    lda("prepare", "vocab.txt", "--vocabulary", "vocab.txt", "-o", "-", code=2)
    lda("prepare", "vocab.txt", write("a.csv", "id,text\n2,fig\n"), "-o", "-", code=3)


def test_a_folder_and_parquet():
    write("texts/fruit/a.txt", "fig\nkiwi fig")
    write("texts/fruit/b.txt", "")
    write("texts/z.txt", "nut")
    write("texts/.DS_Store", b"\0\xff")
    documents, labels = read("texts")
    assert (documents, labels.ids[0], labels.metadata) == (CLEAN, "fruit/a.txt", {"folder": ["fruit", "fruit", ""]})
    pd.DataFrame({"id": [7, 8, 9], "text": ["fig kiwi fig", None, "nut"]}).to_parquet("a.parquet")
    assert read("a.parquet")[0] == CLEAN
    lda("train", "texts", "-k", 2, "-o", "texts/model", code=2)


def test_any_format_gives_the_same_model():
    lda("train", PLANTED / "corpus.txt", "-k", 3, "-n", 10, "-o", "lines")
    lda("prepare", PLANTED / "corpus.txt", "-o", "corpus.mm.zst")
    lda("train", "corpus.mm.zst", "-k", 3, "-n", 10, "-o", "bags")
    assert results("lines") == results("bags")


def test_tsv_is_exact_and_csv_cannot_run_formulas():
    ids = ["007", "NA", "=1+1", 'a "b"\tc']
    pd.DataFrame({"id": ids, "tokens": "@cmd", "text": "=SUM(A1) +x"}).to_csv("a.csv", index=False)
    lda("train", "a.csv", "-k", 2, "-n", 2, "-o", "m")
    assert list(table("m/theta.tsv").index) == list(table("m/documents.tsv").index) == ids
    for command in (["topics"], ["documents"], ["infer", "a.csv"], ["trends", "--by", "tokens_"], ["compare", "m"]):
        text = lda(command[0], "m", *command[1:], "--format", "csv").stdout
        assert "'" in text
        assert not any(cell.startswith(tuple("=+@")) for row in csv.reader(io.StringIO(text)) for cell in row)


def test_a_mallet_state_round_trips(planted_model):
    lda("export", planted_model, "--to", "mallet-state", "-o", "state")
    tokens = [line.split() for line in gzip.decompress(Path("state").read_bytes()).decode().splitlines()[3:]]
    assert [token[4] for token in tokens] == (PLANTED / "corpus.txt").read_text().split()
    assert list(dict.fromkeys(int(token[3]) for token in tokens))[:9] == list(range(9))
    lda("train", PLANTED / "corpus.txt", "--init-from", "state", "-n", 0, "-o", "m")
    assert trace("m").log_likelihood[0] == pytest.approx(trace(planted_model).log_likelihood.iloc[-1], rel=1e-12)


@pytest.mark.skipif(not shutil.which("mallet"), reason="needs MALLET")
def test_real_mallet_loads_our_state_and_agrees_on_its_likelihood(planted_model):
    lda("prepare", PLANTED / "corpus.txt", "-o", "corpus.mallet")
    lda("export", planted_model, "--to", "mallet-state", "-o", "ours.gz")
    commands = [
        r"import-file --input corpus.mallet --output corpus.bin --keep-sequence --token-regex \S+"
        r" --line-regex ^(\S*)\t(\S*)\t(.*)$",
        "train-topics --input corpus.bin --input-state ours.gz --num-topics 5 --num-iterations 10"
        " --output-state theirs.gz",
    ]
    log = [subprocess.run(["mallet", *line.split()], capture_output=True, text=True, check=True) for line in commands][
        1
    ].stderr
    lda("train", PLANTED / "corpus.txt", "--init-from", "theirs.gz", "-n", 0, "-o", "m")
    assert trace("m").per_token[0] == pytest.approx(float(log.split("LL/token: ")[-1].split()[0]), abs=2e-5)
    lda("compare", planted_model, "m", "--max-drift", 0.01)


def test_the_other_exports(planted_model):
    model = lda_cli.load(planted_model)
    arguments = json.loads(lda("export", planted_model, "--to", "ldavis", "-o", "-").stdout)
    assert np.allclose(arguments["topic_term_dists"], model.phi.T) and np.allclose(
        arguments["doc_topic_dists"], model.theta
    )
    assert sum(arguments["term_frequency"]) == sum(arguments["doc_lengths"])
    lda("export", planted_model, "--to", "parquet", "-o", "tables")
    assert np.allclose(pd.read_parquet("tables/theta.parquet").set_index("doc"), model.theta)
    assert list(pd.read_parquet("tables/topics.parquet").share) == pytest.approx(
        [row["share"] for row in lda_json("topics", planted_model)]
    )
