"""Which documents are copies, and how `effects` and `trends` count them. benchmarks/false_alarms.py has the rates."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import lda, lda_json, posts, subjects

import lda_cli
from lda_cli.corpus.content_keys import compute_content_keys
from lda_cli.corpus.copies import find_originals, roll_up_originals
from lda_cli.run.request import Request
from lda_cli.store.folder import CONTENT_KEYS


def find_in(texts):
    corpus = Request.of(texts, {}).read().corpus
    return find_originals(corpus, compute_content_keys(corpus.blocks))


def draw_texts(count, length, seed=0):
    """Return independent texts over 2,000 words with Zipf's frequencies."""
    frequencies = 1 / np.arange(1, 2001)
    words = np.random.default_rng(seed).choice(2000, (count, length), p=frequencies / frequencies.sum())
    return [[f"w{word}" for word in text] for text in words]


def edit_copies(text, count, edit_count):
    rng = np.random.default_rng(0)
    copies = np.tile(np.array(text, object), (count, 1))
    for copy in copies:
        copy[rng.choice(len(text), edit_count, replace=False)] = rng.choice(text, edit_count) + "x"
    return copies.tolist()


def add_form_letters(frame, edit_count=0):
    """Return `frame` with 60 copies of a letter on subject 1 from side a, and 60 of one on subject 2 from side b."""
    letters = [subjects(1, [subject], seed=subject).split() for subject in (1, 2)]
    texts = [" ".join(copy) for letter in letters for copy in edit_copies(letter, 60, edit_count)]
    return pd.concat([frame, pd.DataFrame({"side": np.repeat(["a", "b"], 60), "text": texts})], ignore_index=True)


def draw_null_posts():
    return posts(200)[["text"]].assign(side=["a", "b"] * 100)


def test_exact_copies_point_to_the_first_in_any_word_order():
    texts = draw_texts(50, 12)
    assert find_in([*texts, texts[7][::-1], [], texts[7], []]).tolist() == [*range(50), 7, 51, 7, 53]


@pytest.mark.parametrize(("length", "edit_count"), [(20, 2), (40, 4), (400, 40)])
def test_edited_copies_are_one_text(length, edit_count):
    texts = draw_texts(300, length)
    assert find_in(texts + edit_copies(texts[5], 100, edit_count)).tolist() == [*range(300), *[5] * 100]


def test_texts_that_share_half_their_words_are_not_copies():
    texts = draw_texts(100, 40)
    assert find_in([*texts, texts[0][:20] + texts[1][:20]])[-1] == 100


@pytest.mark.parametrize("length", [2, 12, 40, 200])
def test_independent_texts_over_few_words_are_rarely_taken_for_copies(length):
    originals = find_in(subjects(1000, range(2), length=length).splitlines())
    assert np.mean(originals != np.arange(1000)) < 0.015


def test_a_short_text_is_a_copy_only_if_the_corpus_is_full_of_copies():
    texts = [*draw_texts(300, 12), ["w10", "w20"]]
    assert find_in([*texts, texts[-1]])[-1] == 301
    assert find_in(texts * 2)[-1] == 300


def test_a_source_is_a_copy_if_most_of_its_passages_are():
    originals = np.array([0, 1, 2, 0, 1, 5, 2, 7])
    assert roll_up_originals(originals, np.array([3, 3, 2])).tolist() == [0, 0, 2]


@pytest.mark.parametrize(("edit_count", "cluster"), [(0, None), (2, None), (2, "author")])
def test_form_letters_give_no_effect(edit_count, cluster):
    frame = add_form_letters(draw_null_posts(), edit_count)
    frame["author"] = frame.side + (frame.index // 2 % 20).astype(str)
    model = lda_cli.train(frame, 5, iterations=30)
    rows = model.effects("side", cluster=cluster)
    assert min(row["q"] for row in rows) > 0.05
    assert (rows[0]["documents"], rows[0]["clusters"]) == (160, 20 if cluster else 101)
    assert min(row["q"] for row in model.effects("side", cluster="none")) < 0.001


def test_form_letters_do_not_hide_a_real_effect():
    frame = posts()[["side", "text"]]
    model = lda_cli.train(frame, 4, iterations=30)
    expected = max(model.effects("side"), key=lambda row: row["estimate"])
    (row,) = model.effects("side", add_form_letters(frame), topics=expected["topic"])
    assert [row["low"], row["high"]] == pytest.approx([expected["low"], expected["high"]], abs=0.005)
    assert row["q"] < 0.001


def test_the_same_texts_on_both_sides_differ_by_nothing():
    frame = posts(60)
    model = lda_cli.train(pd.concat([frame.assign(side="a"), frame.assign(side="b")]), 4, iterations=10)
    assert all(abs(row["estimate"]) < 1e-9 and (row["p"] or 1) > 0.99 for row in model.effects("side"))


def test_a_corpus_of_two_letters_has_estimates_but_no_intervals():
    model = lda_cli.train(add_form_letters(draw_null_posts()[:0]), 2, iterations=10)
    assert all(abs(row["estimate"]) > 0.5 and row["p"] is None for row in model.effects("side"))


@pytest.mark.parametrize("options", [{}, {"covariates": "side"}, {"chunk": 20}])
def test_form_letters_give_no_disjoint_trends(options):
    model = lda_cli.train(add_form_letters(draw_null_posts()), 5, iterations=30, **options)
    rows = pd.DataFrame(model.trends("side", roll_up="chunk" in options))
    low, high, share = (rows[name].to_numpy().reshape(2, -1) for name in ("low", "high", "share"))
    assert np.abs(share[0] - share[1]).max() > 0.2 and (low < high[::-1]).all()
    assert set(zip(rows.documents, rows.clusters, strict=True)) == {(160, 101)}


def test_copies_are_known_from_the_model_alone_or_else_from_its_corpus():
    add_form_letters(draw_null_posts(), 2).to_csv("posts.csv", index=False)
    lda("train", "posts.csv", "-k", 3, "-n", 5, "-o", "m")
    command = "trends", "m", "--by", "side"
    Path("posts.csv").rename("moved.csv")
    expected = lda_json(*command)
    assert expected[0]["clusters"] == 101 and pickle.loads(pickle.dumps(lda_cli.load("m"))).trends("side") == expected
    Path("m", CONTENT_KEYS).unlink()
    assert lda_json(*command)[0]["clusters"] == 160 and "does not record" in lda(*command).stderr
    assert lda_json(*command, "--corpus", "moved.csv") == expected
    Path("moved.csv").rename("posts.csv")
    assert lda_json(*command) == expected
