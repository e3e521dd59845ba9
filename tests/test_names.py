"""`lda name`, names.tsv, and what becomes of names when a model is retrained."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from helpers import lda, lda_json, posts, results, subjects, table, write

import lda_cli
from lda_cli.store.folder import work_folder
from lda_cli.store.lock import locked

TRAIN = "train", "corpus.txt", "-k", 3, "-n", 30, "--starts", 4, "-o", "m"


@pytest.fixture
def named():
    """Each topic has the name of its subject."""
    write("corpus.txt", subjects(90, range(3)))
    lda(*TRAIN)
    for row in lda_json("topics", "m"):
        lda("name", "m", row["topic"], row["words"][0][:2])
    return names()


def names(folder="m"):
    return lda_cli.load(folder).given_names


def test_every_listing_shows_the_name():
    posts().to_csv("posts.csv", index=False)
    lda("train", "posts.csv", "-k", 5, "-n", 30, "-o", "m")
    before = results("m")
    telling = lda_json("topics", "m", "--rank", "relevance", "--top", 3)
    assert [row["name"] for row in telling] == [" ".join(row["words"]) for row in telling]
    lda("name", "m", 2, "=Late  <b>")
    assert Path("m/names.tsv").read_text() == "topic\tname\n2\t=Late <b>\n" and results("m") == before
    listings = [
        ("topics", "m"),
        ("topics", "m", "--intervals"),
        ("documents", "m", "--topic", "=late <B>"),
        ("trends", "m", "--by", "side", "--topic", "=late <b>"),
        ("effects", "m", "--on", "side", "--topic", "=late <b>"),
        ("evaluate", "m", "posts.csv", "--per-topic"),
        ("compare", "m", "m"),
    ]
    for command in listings:
        assert " 2  =Late <b>" in lda(*command).stdout and ",'=Late <b>" in lda(*command, "--format", "csv").stdout
    lda("export", "m", "--to", "csv", "-o", "tables")
    assert table("tables/topics.csv", ",").name[2] == "'=Late <b>"
    assert "Did you mean" in lda("documents", "m", "--topic", "=Late <", code=2).stderr
    assert "an input" in lda("infer", "m", "posts.csv", "-o", "m/names.tsv", code=2).stderr


def test_one_name_merges_and_a_dash_discards():
    frame = posts()
    model = lda_cli.train(frame, 5, iterations=30)
    for topic, name in ((1, "both"), (3, "Both"), (0, "-")):
        model.set_name(topic, name)
    rows = model.trends("side")[:3]
    means = model.theta[frame.side == "a"].mean(0)
    assert [row["topic"] for row in rows] == [1, 2, 4]
    assert [row["share"] for row in rows] == pytest.approx([means[1] + means[3], means[2], means[4]])
    assert model.trends("side", topics=3) == model.trends("side", topics="BOTH") == model.trends("side")[::3]
    theta = model.infer(frame)
    merged = np.column_stack([theta[:, 1] + theta[:, 3], theta[:, 2], theta[:, 4]])
    expected = np.where(theta[:, 0] > 0.8, None, np.array([1, 2, 4])[merged.argmax(1)]).tolist()
    assert [row["topic"] for row in model.assign(frame)] == expected and None in expected
    assert [row["topic"] for row in model.effects("side")] == [1, 2, 4]
    with pytest.raises(lda_cli.LdaError, match="discarded"):
        model.trends("side", topics=0)
    model.save("m")
    assert names() == pickle.loads(pickle.dumps(lda_cli.load("m"))).given_names == ["-", "both", "", "Both", ""]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffTopic\tName\r\n\r\n0\tfig, nut\r\n1\t\r\n2\t kiwi \r\n",
        'My names\nname;topic;note\n"fig, nut";topic_0;sure\nkiwi;2.0;\n;;\n',
        'topic,name\n2,kiwi\n0,"fig, nut"',
        "topic\tname\n0   fig, nut\n2\tkiwi\n",
    ],
)
def test_the_file_as_people_save_it(planted_model, text):
    lda_cli.load(planted_model).save("m")
    write("m/names.tsv", text)
    lda("name", "m", 4, "last")
    assert names() == ["fig, nut", "", "kiwi", "", "last"]
    assert ("sure" in text) == ("sure" in Path("m/names.tsv").read_text())


@pytest.mark.parametrize(
    ("text", "cause"),
    [("topic\tname\n7\tx", "line 2: '7' is not a topic"), ("topic\tname\n1\tx\n1\ty", "line 3"), ("0\tx", "header")],
)
def test_a_slip_in_the_file_is_named_and_loses_nothing(named, text, cause):
    write("m/names.tsv", text)
    for command in (("topics", "m"), ("name", "m", 0, "z"), TRAIN):
        assert cause in lda(*command, code=3).stderr
    lda("infer", "m", "corpus.txt")
    assert Path("m/names.tsv").read_text() == text


def test_names_go_on_with_their_topics(named):
    assert "Set aside" not in lda(*TRAIN).stderr  # the very same topics
    write("corpus.txt", subjects(100, range(3), seed=1))
    assert "Set aside" not in lda(*TRAIN, "--update").stderr
    lda(*TRAIN[:-1], "next", "--init-from", "m")
    assert names() == names("next") == lda_cli.train("corpus.txt", init_from="m", iterations=5).given_names == named


def get_subject_of_each_topic():
    return [words[0][:2] for words in lda_cli.load("m").top_words()]


def test_a_fresh_start_carries_each_name_to_its_match(named):
    write("corpus.txt", subjects(120, [named[2][1]] * 4 + [named[1][1]] * 2 + [named[0][1]], seed=3))
    assert "Set aside" not in lda(*TRAIN).stderr
    assert names() == get_subject_of_each_topic() != named


def test_a_fresh_start_sets_aside_a_name_without_a_match(named):
    write("corpus.txt", subjects(90, [0, 1, 7], seed=2))
    assert "Set aside 1 name" in lda(*TRAIN, "-q").stderr
    assert names() == [subject.replace("s7", "") for subject in get_subject_of_each_topic()]
    assert list(table("m/names.set-aside.tsv").name) == ["s2"]


def test_a_fresh_start_sets_aside_the_names_of_topics_that_merged():
    write("corpus.txt", subjects(200, range(2), per_document=1))
    lda(*TRAIN, "-k", 2)
    write("m/names.tsv", "topic\tname\n0\tfirst\n1\tsecond\n")
    assert "Set aside 2 names" in lda(*TRAIN, "-k", 1).stderr
    assert names() == [""]


def test_a_topic_that_is_taken_over_loses_its_name(named):
    write("corpus.txt", subjects(90, [0, 1, 7], seed=2))
    assert "Set aside 1 name that may no longer fit: 's2'" in lda(*TRAIN, "--update").stderr
    assert names() == [name.replace("s2", "") for name in named]


def test_a_slow_drift_shows_too(named):
    lines = subjects(90, range(3))
    lost = []
    for night in range(1, 6):  # each night, a tenth of one subject's words are replaced
        for word in (2 * night - 2, 2 * night - 1):
            lines = lines.replace(f"s2w{word} ", f"new{word} ")
        write("corpus.txt", lines)
        lost.append("Set aside" in lda(*TRAIN, "--update").stderr)
    assert lost[:2] == [False, False] and sum(lost) == 1 and "s2" not in names()


def test_a_seeded_topic_keeps_its_new_name():
    command = "train", write("corpus.txt", subjects(90, range(3))), "--seed-words", write("s.yaml", "a: s0w1\nb: s1w1")
    lda(*command, "-n", 10, "-o", "m")
    lda("name", "m", "a", "Better")
    lda(*command, "-n", 10, "-o", "m", "--seed", 3)
    assert names() == ["Better", "b", ""]
    lda("name", "m", 0, "")
    assert names() == ["a", "b", ""]


def test_notes_and_names_follow_their_seed_list():
    command = "train", write("corpus.txt", subjects(90, range(3))), "--seed-words", "s.yaml", "-n", 10, "-o", "m"
    write("s.yaml", "a: s0w1\nb: s1w1")
    lda(*command)
    write("m/names.tsv", "topic\tname\towner\n0\ta\tAnn\n1\tBetter\tBo\n2\t\tlook again\n")
    write("s.yaml", "b: s1w1\na: s0w1")
    write("corpus.txt", subjects(90, [0, 1, 7]))
    assert "topic 2's note" in lda(*command).stderr
    assert Path("m/names.tsv").read_text() == "topic\tname\towner\n0\tBetter\tBo\n1\ta\tAnn\n"
    assert list(table("m/names.set-aside.tsv").notes) == ["look again"]


def test_saving_keeps_changes_from_both_sides(named, caplog):
    model = lda_cli.load("m")
    model.set_name(0, "")
    model.set_name(1, "in memory")
    lda("name", "m", 2, "on disk")
    model.save("m")
    assert names() == ["", "in memory", "on disk"] and "Set aside" not in caplog.text


def test_naming_waits_for_a_retrain(named):
    with locked(work_folder(Path("m").resolve()), Path("m")):
        lda("name", "m", 0, "x", code=75)
    assert names() == named
