"""Prose is cleaned with no options, and tokens never are."""

import json
import lzma
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from helpers import SAMPLES, lda, lda_json, manifest, results, subjects, table, write

import lda_cli
from lda_cli.corpus.stop_lists import of_language

RAW = SAMPLES / "sotu-raw.csv.xz"
QUICK = "-k", 3, "-n", 4


@pytest.fixture(scope="module")
def passages():
    return pd.read_csv(RAW).text.str.replace("\n", " ").tolist()


def lines(texts):
    return "".join(text + "\n" for text in texts)


def test_prose_gives_readable_topics_and_the_options_that_repeat_them():
    command = "train", RAW, "-k", 20, "-n", 60
    options = re.search("cleaned as by: (.*)", lda(*command, "-o", "m").stderr)[1].split()
    assert options == ["--tokenize", "--stopwords", "en", "--min-df", "3"]
    model = lda_cli.load("m")
    top = Counter(word for words in model.top_words() for word in words)
    assert max(top.values()) <= 5 and of_language("en").isdisjoint(top)
    assert "war" in top and "government" in model.vocabulary
    assert "prose" not in lda(*command, *options, "-o", "again").stderr
    assert results("again") == results("m")
    assert [
        (row["known"], row["unknown"])
        for row in lda_json("infer", "m", write("new.txt", "The Government's tariff!"), "--counts")
    ] == [(2, 0)]


def test_a_word_of_every_topic_stays_in_the_model_but_not_in_the_shown_words():
    lines = subjects(300, range(3), length=12, per_document=1).replace("\n", " said said\n")
    summary = lda_json("train", write("a.txt", lines), "-k", 3, "-n", 30, "-o", "m")
    model = lda_cli.load("m")
    assert [words[0] for words in model.top_words(rank="probability")] == ["said"] * 3
    shown = model.top_words()
    assert not any("said" in words for words in shown)
    assert shown == [row["words"] for row in summary["topics"]] == [row["words"] for row in lda_json("topics", "m")]
    assert shown == [words.split()[:10] for words in table("m/topics.tsv").words]
    scored = model.evaluate("a.txt")["topics"]
    assert [row["words"] for row in scored] == model.top_words(rank="probability")
    assert [row["coherence"] for row in scored] == pytest.approx(model.history.coherence, abs=1e-6)


def test_the_shown_words_follow_the_documented_formula(speeches):
    model = lda_cli.load(speeches)
    scores = model.phi * np.log(model.phi / (model.phi @ model.topics.shares)[:, None])
    expected = [{model.vocabulary[word] for word in column.argsort()[-10:]} for column in scores.T]
    assert np.mean([len(words & set(shown)) for words, shown in zip(expected, model.top_words(), strict=True)]) > 9.8


def test_a_model_of_one_topic_shows_its_commonest_words(passages):
    model = lda_cli.train(passages[:100], model="unigram")
    assert model.top_words() == [model.vocabulary[:10]]


@pytest.mark.parametrize(
    "tokenize",
    [
        lambda text: re.findall(r"\w+", text),
        lambda text: re.findall(r"(?:Mr|St|No|etc|U\.S)\.|\w+|\S", text),
        lambda text: [*re.findall(r"\w+", text), "Mr.", "Inc.", "etc.", "c++", ":-)", "<UNK>", "@user", "#tag", "a.b"],
        lambda text: [f"{word}/NN" for word in re.findall(r"\w+|\S", text)],
        lambda text: [f"{word.title()}," for word in re.findall(r"\w{8,}", text)],
    ],
    ids=["mixed case", "punctuation tokens", "odd symbols", "tags", "keywords"],
)
def test_tokens_are_never_touched(passages, tokenize):
    documents = [tokenize(text) for text in passages[::20]]
    model = lda_cli.train([" ".join(tokens) for tokens in documents], 2, iterations=1)
    assert set(model.vocabulary) == {token for tokens in documents for token in tokens}


def test_nor_are_tokens_of_a_few_words_with_many_abbreviations():
    tokens = ["the", "of", "Fig", "kiwi", "etc.", "vs.", "mr.", "inc.", "Prof.", "e.g.", "u.s."]
    assert set(lda_cli.train([" ".join(tokens)] * 30, 2, iterations=1).vocabulary) == set(tokens)


def test_lists_no_tokenize_and_prepare_keep_prose_as_it_is(passages):
    texts = passages[:100]
    given = {token for text in texts for token in text.split()}
    assert set(lda_cli.train([text.split() for text in texts], 2, iterations=1).vocabulary) == given
    assert set(lda_cli.train(texts, 2, iterations=1, tokenize=False).vocabulary) == given
    assert set(lda("prepare", write("a.txt", lines(texts)), "-o", "-").stdout.split()) == given


@pytest.mark.parametrize(
    ("texts", "languages"),
    [
        (["Der Hund schläft, und die Katze frisst.", "Es ist ein Haus am Fluss.", "Wir sind in der Stadt!"], ["de"]),
        (["Le chat dort, et le chien mange.", "Il est dans la maison ; elle chante.", "Où est la rivière ?"], ["fr"]),
        (["我的猫在家里睡了。", "他们的狗，和我们的猫。", "这是一个很大的花园。"], ["zh"]),
        (["i like figs, and kiwis.", "the bolts are rusty.", "we need more nuts!"], ["en"]),
    ],
)
def test_the_language_is_found(texts, languages):
    assert lda_cli.train(texts, 2, iterations=1).manifest["settings"]["stopwords"] == languages


def test_stray_lists_and_letters_do_not_sway_the_choice(passages):
    texts = [*(text.replace(". ", ".\\n\\n " * 3) for text in passages[:200]), "[]"]
    assert lda_cli.train(texts, 2, iterations=1).manifest["settings"]["stopwords"] == ["en"]


def test_a_corpus_that_outgrows_its_parent_is_still_pruned(passages):
    lda_cli.train(passages[:15], 2, iterations=1, output="m")
    grown = lda_cli.train(passages, 2, iterations=1, output="m", update=True)
    assert grown.manifest["settings"]["min_df"] == 3


def test_update_keeps_its_parents_choice(passages):
    command = "train", write("a.txt", lines(passages[:1500:4])), *QUICK, "--update"
    lda(*command, "--drop-even", "-o", "prose")
    lda(*command, "--no-tokenize", "-o", "tokens")
    assert all("up to date" in lda(*command, "-o", name).stderr for name in ("prose", "tokens"))
    before = lda_cli.load("prose")
    write("a.txt", lines(passages))
    assert "Warning: prose" not in lda(*command, "-o", "prose").stderr
    after = lda_cli.load("prose")
    assert set(after.recipe.even) >= set(before.recipe.even) != set()
    assert after.manifest["settings"]["min_df"] == 2 and after.manifest["prose"]
    lda(*command, "--drop-words", "tariff", "-o", "prose")
    assert {"tariff", "the"}.isdisjoint(lda_cli.load("prose").vocabulary)
    lda(*command, "-o", "tokens")
    assert not manifest("tokens")["settings"]["tokenize"]


def test_even_words_go_and_those_of_a_large_subject_stay_in_any_order():
    texts = [f"said said {line}".split() for line in subjects(600, range(2), length=12, per_document=1).splitlines()]
    rng = np.random.default_rng(0)
    for documents in (texts, [rng.permutation(words) for words in texts]):
        assert lda_cli.train(documents, 2, iterations=1, drop_even=True).recipe.even == ["said"]


def test_the_summary_as_json():
    text = b"".join(lzma.decompress(RAW.read_bytes()).splitlines(True)[:80])
    command = "train", write("a.csv", text), *QUICK, "-o", "m", "--format", "json", "--update", "-q"
    first, again = (json.loads(lda(*command).stdout) for _ in range(2))
    assert (first["output"], first["prose"], first["up_to_date"], again["up_to_date"]) == ("m", True, False, True)
    assert [topic["words"] for topic in first["topics"]] == lda_cli.load("m").top_words()


@pytest.fixture
def unpunctuated_corpus(passages):
    return write("a.txt", lines(" ".join(re.findall("[a-z]+", text.lower())) for text in passages[:100]))


def test_function_words_without_punctuation_get_a_warning_even_when_quiet(unpunctuated_corpus):
    command = "train", unpunctuated_corpus, *QUICK, "-q", "-o", "m"
    assert "add --stopwords en, and --tokenize" in lda(*command).stderr
    assert lda_cli.load("m").vocabulary[0] == "the"
    assert lda(*command, "--stopwords", "none").stderr == lda(*command, "--no-tokenize").stderr == ""


def test_tokenize_cleans_text_without_punctuation_as_prose(unpunctuated_corpus):
    model = lda_cli.train(unpunctuated_corpus, 2, iterations=1, tokenize=True)
    assert "the" not in model.vocabulary and model.manifest["settings"]["min_df"] == 2


def test_what_the_usual_cleaning_does_to_its_own_corpus_is_no_cause_for_a_warning(passages):
    corpus = write("a.txt", lines([*(text[:90] for text in passages[:600]), "It is, as it was."]))
    assert lda("train", corpus, *QUICK, "-q", "-o", "m").stderr == ""
    said = lda("infer", "m", corpus).stderr
    unknown, pruned = map(float, re.findall(r"([\d.]+)%", said))
    assert unknown == pruned > 20 and "had no known word" in said and "Warning" not in said
    assert "unknown" in lda("infer", "m", write("b.txt", "Zebras gallop, and tariffs too.\n"), "-q").stderr


@pytest.mark.parametrize("options", [(), ("--no-tokenize",)])
def test_a_mallet_state_of_prose_comes_back_with_no_options(passages, options):
    corpus = write("a.txt", lines(passages[:100]))
    lda("train", corpus, *QUICK, *options, "-o", "m")
    lda("export", "m", "--to", "mallet-state", "-o", "state.gz")
    lda("train", corpus, "--init-from", "state.gz", "-n", 0, "-o", "back")
    assert manifest("back")["tokens"] == manifest("m")["tokens"]
