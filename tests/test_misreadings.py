"""Files as other tools write them give the right documents, or a refusal. None is read wrongly in silence."""

import gzip
import json
from pathlib import Path

import pandas as pd
import pytest
from helpers import lda, lda_json, manifest, table, write
from hypothesis import given
from hypothesis import strategies as st

import lda_cli

MATRIX = "%%MatrixMarket matrix coordinate integer general\n2 3 3\n1 1 2\n1 2 1\n2 3 3\n"
PAIRS = "2 0:2 1:1\n1 2:3\n"
QUALTRICS = (
    "StartDate,ResponseId,text\nStart Date,Response ID,What did you like?\n"
    '"{""ImportId"":""startDate""}","{""ImportId"":""_recordId""}","{""ImportId"":""QID1_TEXT""}"\n'
)


def records(path, *options):
    return [json.loads(line) for line in lda("prepare", path, "--to", "jsonl", "-o", "-", *options).stdout.splitlines()]


def texts(path, *options):
    return [record["text"] for record in records(path, *options)]


def refusal(path, *options):
    return lda("prepare", path, "-o", "-", *options, code=3).stderr


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.jsonl", '{"text":"fig"}\n{"text":""}\n{"text":null}\n\n{"text":"nut"}\n', ["fig", "", "", "nut"]),
        ("a.jsonl", '{}\n{"year":1}\n{"text":"fig"}\n{"year":2,"gone":true}\n', ["", "", "fig", ""]),
        ("a.csv", 'text\nfig\n""\n\nnut\n', ["fig", "", "nut"]),
        ("a.csv", 'text,note\nfig,a\n"",""\n,\nnut,b\n', ["fig", "", "nut"]),
        ("a.csv", '"id","text"\n"1","fig"\n"",""\n"2",""\n', ["fig", ""]),
        ("a.txt", "fig kiwi\rpear\nbolt nut\n", ["fig kiwi pear", "bolt nut"]),
        ("a.txt", "fig\r\r\nnut\r\r\n", ["fig", "nut"]),
        ("a.txt", "fig\r" + "x" * 600_000 + "\nnut\n", ["fig " + "x" * 600_000, "nut"]),
        ("a.csv", "id,text\n1,fig\rkiwi\n2,nut\n", ["fig kiwi", "nut"]),
        ("a.csv", 'id,text\r1,"fig\nkiwi"\r2,nut\r', ["fig kiwi", "nut"]),
        ("a.csv", QUALTRICS + "2021-03-01,R_1,figs\n2021-04-01,R_2,soup\n", ["figs", "soup"]),
        ("a.csv", "StartDate,text\nStart Date,What did you like?\n2021-03-01,figs\n", ["figs"]),
        ("a.csv", "text,kind\nfig,Start Date\nnut,Open-Ended Response\n", ["fig", "nut"]),
        ("a.jsonl", '{"id":1,"text":"fig"}\n{"id":2,"title":"Only a title"}\n', ["fig", ""]),
        ("a.jsonl", '{"text":["fig","kiwi"],"tags":["a","b"]}\n', ["fig kiwi"]),
        ("a.tsv", "id\ttext\n1\t('a', 'b')\n2\tcharacter(0)\n3\t('an aside')\n", ["a b", "", "('an aside')"]),
        ("a.csv", "Respondent ID,text\n,Open-Ended Response\n1,figs\n", ["figs"]),
        ("a.tsv", '"text"\t"note"\n"1"\t"fig kiwi"\t""\n"2"\t"nut"\t""\n', ["fig kiwi", "nut"]),
        ("a.tsv", '"year"\t"text"\n"a"\t2001\t"fig"\n"b"\tNA\t""\n"c"\t2003\tNA\n', ["fig", "", ""]),
        ("a.tsv", "id\ttext\tnote\n1\tfig\tx\t\n2\tnut\ty\t\n", ["fig", "nut"]),
        ("a.csv", '"","text"\n"1","fig"\n"2",NA\n"3","NA"\n', ["fig", "", "NA"]),
        ("a.csv", "year,text\n2001,NA\n2002,NA is sodium\n", ["", "NA is sodium"]),
        ("a.csv", ',text\n0,"[\'fig\', ""it\'s"", \'new york\']"\n1,[]\n', ["fig it's new_york", ""]),
        ("a.csv", 'id,text\n1,[\'fig\' \'nut\']\n2,"[""caf\\u00e9""]"\n', ["fig nut", "café"]),
        ("a.csv", 'id,text\n1,"c(""a"", ""b"")"\n', ["a b"]),
        ("a.csv", "id,text\n1,[sic] 'fig'\n", ["[sic] 'fig'"]),
        ("a.txt", "['fig', 'kiwi']\n[]\n['nut']\n", ["fig kiwi", "", "nut"]),
        ("a.txt", "['fig']\nnut\n", ["['fig']", "nut"]),
        ("a.jsonl", '{"text": ["fig", "kiwi"]}\n', ["fig kiwi"]),
    ],
    ids=lambda value: repr(value)[:40] if isinstance(value, str) else "",
)  # fmt: skip
def test_the_right_documents(name, content, expected):
    assert texts(write(name, content)) == expected


def test_records_without_text_keep_their_rows_in_train_and_infer():
    pd.DataFrame({"text": ["fig kiwi", "", None, "bolt nut"]}).to_parquet("a.parquet")
    lda("train", "a.parquet", "-k", 2, "-n", 2, "-o", "m")
    assert list(table("m/documents.tsv").tokens) == [2, 0, 0, 2]
    assert [row["known"] for row in lda_json("infer", "m", "a.parquet", "--counts")] == [2, 0, 0, 2]


def test_na_is_missing_metadata_only_where_the_file_quotes_its_text():
    assert records(write("a.csv", '"year","text"\nNA,"fig"\n'))[0]["year"] == ""
    assert records(write("a.csv", "country,text\nNA,fig\n"))[0]["country"] == "NA"


@pytest.mark.parametrize("target", ["csv", "tsv"])
def test_the_word_na_survives_our_own_tables(target):
    lda("prepare", write("in.txt", "NA\nfig NA\n"), "-o", f"out.{target}")
    assert texts(f"out.{target}") == ["NA", "fig NA"]


@given(
    st.lists(st.text("ab'\"\\,[]é😀\u200b", min_size=1, max_size=4), min_size=1), st.sampled_from([repr, json.dumps])
)
def test_printed_lists_give_back_their_tokens(tokens, printed):
    pd.DataFrame({"text": [printed(tokens)]}).to_csv("a.csv")
    assert texts("a.csv") == [" ".join(tokens)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", '{"text":{"0":"fig kiwi","1":"nut"},"year":{"0":1,"1":2}}', 'orient="records"'),
        ("a.json", '{"text":["fig kiwi","nut"],"year":[1,2]}', "a list for each column"),
        ("a.jsonl", '{"text":[["fig"],["nut"]]}', "line 1: the text is a nested list"),
        ("a.jsonl", '{"text":"fig"}\n{"body":"bolt nut"}', "line 2: no column 'text'"),
        ("a.tsv", "text\tnote\n1\tfig kiwi\t\n2\tnut\t\n", "row.names = FALSE"),
        ("a.jsonl", "".join(f'{{"text":"a","k{n}":1}}\n' for n in range(1500)), "line 1002: the records add more"),
        ("a.csv", "text" + "".join(f",c{n}" for n in range(16_384)) + "\nfig\n", "limit of 16,384"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals(name, content, cause):
    assert cause in refusal(write(name, content))


@pytest.mark.parametrize(("name", "content"), [("a.mtx", MATRIX), ("a.ldac", PAIRS), ("a.svm", "0 0:2 1:1\n0 2:3\n")])
@pytest.mark.parametrize(
    "vocabulary",
    [
        "0\nfig\nkiwi\nbolt\n",
        "feature\nfig\nkiwi\nbolt\n",
        "Wort\nfig\nkiwi\nbolt\n",
        '"x"\n"1" "fig"\n"2" "kiwi"\n"3" "bolt"\n',
        '"1" "fig"\n"2" "kiwi"\n"3" "bolt"\n',
        "fig\nkiwi\n",
    ],
)
def test_a_vocabulary_that_would_shift_the_words_is_refused(name, content, vocabulary):
    assert "words.txt" in refusal(write(name, content), "--vocabulary", write("words.txt", vocabulary))
    assert texts(name, "--vocabulary", write("words.txt", "fig\nkiwi\nbolt\n"))[0] == "fig fig kiwi"


def test_a_vocabulary_may_end_in_unused_words():
    write("a.ldac", PAIRS)
    assert texts("a.ldac", "--vocabulary", write("w.txt", "fig\nkiwi\nbolt\nx\ny\n"))[0] == "fig fig kiwi"
    assert texts("a.ldac", "--vocabulary", write("w.txt", "fig\nkiwi\nbolt\nx\n"), "--first-id", 0)[0] == "fig fig kiwi"
    assert "has 3 columns" in refusal(write("a.mtx", MATRIX), "--vocabulary", "w.txt")


def test_ids_are_never_inferred_as_if_they_were_words(planted_model):
    assert "word ids" in lda("infer", planted_model, write("a.ldac", PAIRS), code=3).stderr


def test_a_folder_follows_links_and_names_a_broken_one():
    write("docs/a.txt", "fig")
    write("elsewhere/b.txt", "nut")
    Path("docs/linked").symlink_to("../elsewhere")
    assert [(record["id"], record["text"]) for record in records("docs")] == [("a.txt", "fig"), ("linked/b.txt", "nut")]
    for name, target, cause in (("gone.txt", "nowhere", "a broken link"), ("loop", ".", "leads back")):
        Path("docs", name).symlink_to(target)
        assert cause in refusal("docs")
        Path("docs", name).unlink()


@pytest.mark.parametrize("name", ["a.jsonl", "a.CSV", "sub/a.tsv.gz"])
def test_a_table_in_a_folder_is_not_taken_for_one_document(name):
    write(f"docs/{name}", gzip.compress(b"text\nfig\n") if name.endswith("gz") else "text\nfig\n")
    assert texts("docs", "--input-format", "folder") == ["text fig"]
    write("docs/notes.txt", "nut")
    assert name in refusal("docs")


@pytest.mark.parametrize(
    ("listed", "text", "expected"),
    [
        ("new york\nclimate change\n", "new policy in york on New York climate change", "new policy in york on"),
        ("new york\nnew york city\nof\nstate of art\n", "New York City. new, york state of art of", "new york"),
        ('"new york"', "new york new", "new"),
        ("fig kiwi", "fig nut kiwi", "nut"),
        ("a b c d e\nf g\n", "f x g", "x"),
        ("the a an\nof is to\n", "the fig of a kiwi", "fig kiwi"),
        ("the 50\nof 30\n", "the fig of", "fig"),
        ("new york, fig", "new_york fig york", "york"),
    ],
)
def test_a_phrase_in_a_stop_list_goes_only_as_a_whole(listed, text, expected):
    assert texts(write("a.txt", text), "--tokenize", "--stopwords", write("stop.txt", listed)) == [expected]


@given(
    st.lists(st.lists(st.sampled_from("abc"), max_size=8), max_size=5),
    st.lists(st.lists(st.sampled_from("abc"), min_size=2, max_size=4), min_size=2, max_size=4),
)
def test_stop_phrases_match_a_plain_search(documents, phrases):
    def kept(words):
        places = (
            (start, len(phrase))
            for phrase in phrases
            for start in range(len(words))
            if words[start:][: len(phrase)] == phrase
        )
        inside = {start + step for start, length in places for step in range(length)}
        return " ".join(word for place, word in enumerate(words) if place not in inside)

    write("stop.txt", "\n".join(map(" ".join, phrases)))
    write("a.txt", "".join(" ".join(words) + "\n" for words in [["x"], *documents]))
    assert texts("a.txt", "--stopwords", "stop.txt") == ["x", *map(kept, documents)]


def test_a_model_replays_its_stop_phrases():
    model = lda_cli.train(["new york", "new fig york"], 1, stopwords=write("stop.txt", '"new york"'), output="m")
    assert model.documents.lengths.tolist() == [0, 3]
    assert lda_json("infer", "m", write("new.txt", "new york new"), "--counts")[0]["known"] == 1


def test_a_mallet_state_of_other_tokens_is_not_brought_over():
    state = "#doc source pos typeindex type topic\n#alpha : 1 1\n#beta : 0.01\n0 NA 0 0 ate 0\n0 NA 1 1 fig 1\n"
    command = (
        "train",
        write("a.txt", "An ox ate a fig.\n"),
        "--tokenize",
        "--init-from",
        write("state", state),
        "-o",
        "m",
    )
    assert "its tokens are not those of a.txt" in lda(*command, "-n", 0, code=3).stderr
    assert "from its topics alone" in lda(*command, "-n", 5).stderr
    assert manifest("m")["tokens"] == 5
