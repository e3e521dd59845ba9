import io
import sys
import unicodedata
from pathlib import Path

import pytest
from helpers import SAMPLES, lda, lda_json, manifest, table, write
from hypothesis import given
from hypothesis import strategies as st

import lda_cli
from lda_cli.corpus.corpus import digest_of
from lda_cli.corpus.stop_lists import of_language
from lda_cli.run.request import Request
from lda_cli.runtime.arrays import Block


def cleaned(text, *options):
    return lda("prepare", write("in.txt", text), "--input-format", "lines", "-o", "-", *options).stdout.splitlines()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("किताब पानी।", "किताब पानी"),
        ("X, 水; 5G (Covid19) 2024", "x 水 5g covid19"),
        (unicodedata.normalize("NFD", "Forêt") + "—FORÊT", "forêt forêt"),
        ("Don’t stop the U.S. well-being", "don't stop the u.s. well being"),
        ("主题模型。コーヒーをのむ", "主题 题模 模型 コーヒー をのむ"),
        ("我的猫在家里", "我 的 猫 在 家里"),
        ("RT @some_user: Figs &amp; kiwis #FruitDay https://t.co/Ab3?x=1&amp;y", "rt figs kiwis fruitday"),
        ("see www.example.org/a, (bit.ly/x1) Amazon.com or me@example.co.uk.Now", "see amazon or"),
        ("late.Net gain, ASP.NET, approx.km/h @家里的猫", "late net gain asp net approx km h 家里 的 猫"),
        ('for n<k we have n=3 if m>2 <td nowrap><a title="a > b" href=x>fig', "for n k we have n if m fig"),
        ("&lt;p class=&quot;a&quot;&gt;Figs&lt;br /&gt;ripen", "figs ripen"),
        ("caf&eacute;&nbsp;don&#39;t &amp;amp; &lt;br&gt;R&D", "café don't r d"),
        ('<?xml version="1.0"?><p class="a b">Figs<br />ripen<!-- a <b> note --></p>', "figs ripen"),
        ("\x1b[1;32mFigs\x1b[0m r\x1b[31mipen", "figs ripen"),
        ("<script>if (a<b) run()</script>x <y and z> 3 <3 end.Next", "x y and z end next"),
        ("_Alice_ said--new_york 3.5mm 1,000 CO₂ Brand™", "alice said new_york 3.5mm co2 brand"),
        (
            "Straße STRASSE iſt ﬁg ＦＩＧ ΛΌΓΟΣ λόγος so\xadft col·lega",
            "strasse strasse ist fig fig λόγος λόγος soft col·lega",
        ),
        ('צה"ל צה״ל ג׳ירפה בית־ספר', "צה״ל צה״ל ג׳ירפה בית ספר"),
        ("Привет, мир! İstanbul 한국어 שָׁלוֹם", "привет мир istanbul 한국어 שָׁלוֹם"),
    ],
)
def test_tokenize(text, words):
    assert cleaned(text, "--tokenize") == [unicodedata.normalize("NFC", words)]


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\n\ufeff")), min_size=1))
def test_splitting_agrees_with_python(lines):
    expected = [unicodedata.normalize("NFC", line).split() for line in ["start", *lines]]
    output = lda(
        "prepare", write("in.txt", "\n".join(["start", *lines, ""])), "--input-format", "lines", "-o", "-"
    ).stdout
    assert [line.split() for line in output.split("\n")[:-1]] == expected


def test_words_broken_at_a_line_end_are_mended():
    write("texts/a.txt", "The govern-\r\n  ment of Saint-\nÉtienne, 3-\nfold -\nand end-")
    write("texts/b.txt", "next")
    assert (
        lda("prepare", "texts", "--tokenize", "-o", "-").stdout
        == "the government of saint étienne fold and end\nnext\n"
    )
    assert lda("prepare", "texts", "-o", "-").stdout.startswith("The govern- ment")


PIECES = st.sampled_from([*"aIßé'’.,-_@&;<>/ =1ſ猫の\"ה\xadกา", "amp", "http://", "<b", "<!--", "<script", "\n"])


@given(st.lists(st.lists(PIECES).map("".join), min_size=1, max_size=4))
def test_no_markup_reaches_from_one_document_into_the_next(texts):
    def words(documents):
        corpus = Request.of(["start", *documents], {"tokenize": True}).read().corpus
        block = Block.join(corpus.blocks)
        return [[corpus.vocabulary[word] for word in block.part(d, d + 1).words] for d in range(1, block.n_documents)]

    together = words(texts)
    assert together == [words([text])[0] for text in texts]
    assert all(word.split() == [word] for document in together for word in document)


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("zh", "我的猫在家里睡了", "猫 家里 睡"),
        ("th", "และแมวกว่าเพื่อน", "แม มว เพื่ พื่อ อน"),
        ("vi", "Bao giờ sinh viên bởi vì nhà", "sinh viên nhà"),
        ("tr", "IŞIK Işık ARTIK artık Ankara'da İzmir", "ışık ışık ankara izmir"),
        ("de", "Das iſt ſehr ſchön, daß", "schön"),
        ("catalan", "els gats", "gats"),
        ("fr", "Celui-ci est peut-être rouge", "rouge"),
    ],
)
def test_each_language_loses_its_stop_words(language, text, words):
    assert cleaned(text, "--tokenize", "--stopwords", language) == [words]


def test_listed_words_go_through_the_same_steps_as_the_text():
    text = "E-mail the mail to STRASSE, New York #Fig e.g. york"
    listed = "--drop-words", "e-mail,Straße", "--drop-words", "new york, #fig,e.g"
    assert cleaned(text, "--tokenize", *listed) == ["the mail to york"]
    assert cleaned("Fig fig, nut", "--drop-words", "fig") == ["fig, nut"]


def test_a_model_keeps_the_segmenter_that_it_was_trained_with(monkeypatch):
    write("a.txt", "家里的猫\n")
    lda("train", "a.txt", "--tokenize", "-k", 1, "-n", 1, "-o", "words")
    assert manifest("words")["segmenter"].startswith("rjieba ")
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "rjieba", None)
        assert "'.[chinese]'" in lda("infer", "words", "a.txt", code=1).stderr
        assert "'.[chinese]'" in lda("train", "a.txt", "--tokenize", "-k", 1, "-n", 1, "-o", "pairs").stderr
    assert manifest("pairs")["segmenter"] == "pairs"
    assert sorted(lda_cli.load("pairs").vocabulary) == ["家里", "的猫", "里的"]
    assert lda_json("infer", "pairs", "a.txt", "--counts")[0]["known"] == 3


def test_stop_lists():
    write("stop.txt", "\ufeffFig\r\n# a comment\r\n['kiwi', \"nut\"] # comment\r\n")
    assert cleaned("The fig of a kiwi nut comment", "--stopwords", "english", "--stopwords", "stop.txt") == ["comment"]
    assert cleaned("L'état et la nation's", "--tokenize", "--stopwords", "fr", "--stopwords", "en") == ["état nation"]


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("en", "computer research world home state information"),
        ("de", "mensch recht gott"),
        ("ru", "война россия"),
        ("id", "masalah"),
        ("vi", "nhà"),
        ("no", "arbeid"),
    ],
)
def test_stop_lists_spare_content_words(language, words):
    assert of_language(language).isdisjoint(words.split())


def test_stems_show_their_commonest_form():
    assert cleaned("studies study studies\nstudying", "--stem", "en") == ["studies studies studies", "studies"]


def test_phrases_stop_at_punctuation():
    text = "".join(f"a{i} b{i} New York City c{i} d{i} e{i} red. Tape f{i}\n" for i in range(20))
    assert cleaned(text, "--tokenize", "--phrases")[0] == "a0 b0 new_york_city c0 d0 e0 red tape f0"


@pytest.mark.parametrize(
    ("option", "value", "first", "removed"),
    [
        ("--min-df", 2, "a b", "2 words and 3 tokens"),
        ("--min-df", 0.7, "a", "3 words and 5 tokens"),
        ("--max-df", 0.9, "b c c", "1 word and 3 tokens"),
        ("--max-words", 2, "a b", "2 words and 3 tokens"),
    ],
)
def test_pruning_says_what_it_removed(option, value, first, removed):
    result = lda("prepare", write("in.txt", "a b c c\na b\n\na d\n"), "-o", "-", option, value)
    assert result.stdout.splitlines()[0] == first
    assert f"{option}: removed {removed}" in result.stderr


def test_a_model_replays_its_cleaning_with_no_other_file():
    lda("prepare", SAMPLES / "sotu-raw.csv.xz", "-o", "raw.tsv")
    write("raw.tsv", Path("raw.tsv").read_text().replace("\ttext\n", "\tBody\n", 1))
    cleaning = (
        "--tokenize --stopwords en --stopwords mine.txt --stem en --phrases --min-df 3 --max-df 0.2 --text-column body"
    )
    write("mine.txt", "congress\n")
    lda("train", "raw.tsv", "-k", 5, "-n", 5, "-o", "m", *cleaning.split())
    Path("mine.txt").unlink()
    rows, model = table(io.StringIO(lda("infer", "m", "raw.tsv", "--counts").stdout)), lda_cli.load("m")
    assert list(rows.known) == list(table("m/documents.tsv").tokens)
    assert model.was_trained_on(digest_of(model.vocabulary, (part.block for part in model.read("raw.tsv"))))
    assert "united_states" in model.vocabulary and "congress" not in model.vocabulary
    lda("infer", "m", "raw.tsv", "--stem", "de", code=2)
