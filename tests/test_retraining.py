"""--update, --init-from and --max-drift."""

import os
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from helpers import PLANTED, SAMPLES, lda, lda_json, manifest, results, subjects, write

import lda_cli
from lda_cli.corpus.source import Source


def test_update_does_nothing_but_freshen_when_nothing_changed(monkeypatch):
    command = (
        "train",
        write("corpus.txt", subjects(50, range(3))),
        "-k",
        3,
        "-n",
        20,
        "--stopwords",
        write("stop.txt", "a"),
        "--update",
        "-o",
        "m",
    )
    lda(*command)
    os.utime("m/model.json", (0, 0))
    with monkeypatch.context() as patch:
        patch.delattr("lda_cli.run.request.Request.read")
        assert lda(*command, "-j", 1, "-q").output == ""
        lda("train", "-c", "m/config.yaml", "--update", "-o", "m")
    assert Path("m/model.json").stat().st_mtime >= Path("corpus.txt").stat().st_mtime
    write("stop.txt", "s0w0")
    lda(*command)
    assert "s0w0" not in lda_cli.load("m").vocabulary


def test_update_through_a_pipe():
    command = "train", "-", "-k", 2, "-n", 5, "--update"
    lda(*command, stdin="a b\nc d\n")
    assert "up to date" in lda(*command, stdin="a b\nc d\n").stderr
    assert "Warm start" in lda(*command, stdin="a b\nc e\n").stdout


def test_max_drift_keeps_the_old_model():
    command = "train", "corpus.txt", "-k", 3, "-n", 60, "--update", "--max-drift", 0.2, "-o", "m"
    write("corpus.txt", subjects(200, [0, 1, 2]))
    lda(*command)
    before = results("m")
    write("corpus.txt", subjects(200, [0, 1, 7]))
    assert "1 topic moved further than 0.2" in lda(*command, code=4).stderr
    assert results("m") == before


def test_max_drift_guards_the_model_being_replaced():
    for name, seed in (("m", 0), ("other", 3)):
        lda("train", PLANTED / "corpus.txt", "-k", 5, "-n", 60, "--starts", 1, "--seed", seed, "-o", name)
    lda("train", PLANTED / "corpus.txt", "--init-from", "other", "--max-drift", 0.1, "-o", "m", code=4)


def test_small_topics_of_real_text_keep_their_numbers():
    lines = (SAMPLES / "sotu.tsv").read_text().splitlines(True)
    command = "train", "corpus.tsv", "-k", 60, "--min-df", 5, "-o", "m", "--update"
    write("corpus.tsv", "".join(line for number, line in enumerate(lines) if number % 11 != 10))
    lda(*command, "-n", 500)
    write("corpus.tsv", "".join(lines))
    shutil.copytree("m", "old")
    result = lda(*command, "-n", "none")
    assert "new subject" not in result.stderr
    assert all(row["old"] == row["new"] for row in lda_json("compare", "old", "m"))
    moved = (np.array(manifest("m")["drift"]) > 0.1) & ~lda_cli.load("m").topics.nearly_empty
    assert moved.sum() <= 6
    assert (f"{moved.sum()} topics moved by more than 0.1" in result.stdout) == (moved.sum() > 1)


def test_a_new_subject_gets_the_spare_topic_and_the_others_keep_theirs():
    old = subjects(500, range(4))
    lda("train", write("corpus.txt", old), "-k", 6, "-o", "old")
    lda("train", write("corpus.txt", old + subjects(50, [9])), "--init-from", "old", "-o", "new")
    before, after = ([row["words"][0][:2] for row in lda_json("topics", name)] for name in ("old", "new"))
    assert [now for was, now in zip(before, after, strict=True) if was != now] == ["s9"]
    assert set(after) == {*before, "s9"}
    assert manifest("new")["iterations"] <= manifest("old")["iterations"] / 3
    lda("train", "corpus.txt", "--init-from", "old", "-k", 7, code=2)


@pytest.mark.parametrize("options", ["", "--alpha 0.1 --beta 0.01", "--model plsa"])
def test_a_warm_start_reports_only_what_its_own_corpus_holds(options):
    text = subjects(300, range(3), length=200)
    command = "train", "corpus.txt", "-k", 3, *options.split(), "--update", "-o", "m"
    write("corpus.txt", text)
    lda(*command, "-n", 100)
    shuffled = np.random.default_rng(0).permutation(text.split()).reshape(300, -1)
    write("corpus.txt", "\n".join(map(" ".join, shuffled)))
    assert "no sign of the topics" in lda(*command, "--max-drift", 0.3, code=4).stderr
    if not options:  # it then has a cold run's schedule
        lda(*command, "-n", "none")
        assert manifest("m")["iterations"] == 500


def test_phi_and_theta_of_a_warm_start_count_the_same_tokens():
    lda("train", write("all.txt", subjects(200, [0, 1]) + subjects(200, [2])), "-k", 3, "-n", 60, "-o", "old")
    model = lda_cli.train(subjects(200, [0, 1]).splitlines() + subjects(5, [2]).splitlines(), init_from="old")
    in_documents = sum(np.bincount(rows.topics, rows.values, 3) for rows in model.documents.rows)
    assert np.array_equal(model.topics.counts.sum(0), in_documents)
    assert np.array_equal(model.topics.counts, model.topics.counts.round())


def test_the_gates_ignore_topics_that_stay_nearly_empty():
    def train(name, spare):
        rare = f"{spare} " * 6 + "\n"
        return "train", write("corpus.txt", subjects(300, [0, 1], per_document=1) + rare), "-k", 3, "-o", name

    lda(*train("old", "x"), "--model", "mixture")
    lda(*train("new", "y"), "--model", "mixture", "--init-from", "old", "--max-drift", 0.1)
    assert max(manifest("new")["drift"]) > 0.5
    lda("compare", "old", "new", "--max-drift", 0.1)


def test_init_from_cleans_as_its_parent_did():
    write("a.txt", "The Fig, the kiwi. Plum!\n" * 20 + "A bolt; a NUT once\n")
    cleaning = "--tokenize", "--stopwords", "en", "--stopwords", write("stop.txt", "plum"), "--min-df", 2
    lda("train", "a.txt", "-k", 2, "-n", 5, "-o", "parent", *cleaning)
    Path("stop.txt").unlink()
    command = "train", "a.txt", "--init-from", "parent", "-n", 5, "-o", "m"
    lda(*command, "--update")
    assert lda_cli.load("m").vocabulary == ["fig", "kiwi"]
    assert "up to date" in lda(*command, "--update").stderr
    assert lda_cli.train("a.txt", init_from="m", iterations=1).vocabulary == ["fig", "kiwi"]
    lda(*command, "--stopwords", "none", "--stopwords", "en")
    assert lda_cli.load("m").vocabulary == ["fig", "kiwi", "plum"]
    write("a.txt", "fig Plum!\n")
    lda(*command, "--no-tokenize", "--min-df", "none")
    assert lda_cli.load("m").vocabulary == ["Plum!", "fig"]


@pytest.mark.parametrize("moment", ["before", "after"])
@pytest.mark.parametrize("changed", ["docs/1.txt", "docs/new.txt", "stop.txt", "beta.txt"])
def test_a_file_that_changes_while_it_is_read_fails_the_run(monkeypatch, changed, moment):
    write("docs/1.txt", subjects(5, range(2)))
    side_files = "--stopwords", write("stop.txt", "a"), "--beta", write("beta.txt", "s0w1 1\ns1w1 1")
    command = "train", "docs", "-k", 2, "-n", 2, *side_files, "--update", "-o", "m"
    lda(*command)
    before = results("m")
    write("docs/2.txt", "more")
    chunks = Source.chunks

    def racing(source, *arguments):
        is_the_moment = source.ledger and source.name == changed.replace("new", "1")
        if is_the_moment and moment == "before":
            write(changed, "other" if changed == "stop.txt" else "s0w1 2")
        yield from chunks(source, *arguments)
        if is_the_moment:
            write(changed, "other" if changed == "stop.txt" else "s0w1 2")

    with monkeypatch.context() as patch:
        patch.setattr(Source, "chunks", racing)
        assert "changed while it was being read" in lda(*command, code=3).stderr
    assert results("m") == before
    assert "up to date" not in lda(*command).stderr


def test_a_file_that_is_whole_again_after_a_short_read_fails_the_run(monkeypatch):
    text = subjects(50, range(2))
    chunks = Source.chunks

    def racing(source, *arguments):
        write("corpus.txt", text[:500])
        yield from chunks(source, *arguments)
        write("corpus.txt", text)

    monkeypatch.setattr(Source, "chunks", racing)
    lda("train", write("corpus.txt", text), "-k", 2, "-o", "m", code=3)


def test_a_stop_list_through_a_pipe_counts_by_its_contents():
    os.mkfifo("stop")

    def train(word):
        writer = threading.Thread(target=write, args=("stop", word))
        writer.start()
        result = lda("train", PLANTED / "corpus.txt", "-k", 2, "-n", 2, "--stopwords", "stop", "--update", "-o", "m")
        writer.join()
        return "up to date" in result.stderr

    assert [train("w001"), train("w001"), train("w002")] == [False, True, False]


def test_a_damaged_model_is_not_up_to_date(planted_model):
    command = "train", PLANTED / "corpus.txt", "-k", 5, "-n", 200, "--update", "-o", "m"
    for name in {*manifest(planted_model)["files"], "model.json"} - {"config.yaml"}:
        shutil.copytree(planted_model, "m", dirs_exist_ok=True)
        assert "up to date" in lda(*command).stderr
        data = bytearray(Path("m", name).read_bytes())
        data[len(data) // 2] ^= 1
        write(f"m/{name}", bytes(data))
        topics_are_lost = name in ("model.json", "state.topics.npz", "state.text.json")
        if topics_are_lost:
            assert name in lda(*command, "--max-drift", 0.5, code=3).stderr
        assert name in lda(*command).stderr
        assert (manifest("m")["parent"] is None) == topics_are_lost
        assert "up to date" in lda(*command).stderr


def test_a_model_whose_list_of_files_is_damaged_is_replaced(planted_model):
    shutil.copytree(planted_model, "m")
    write("m/notes.txt", "mine")
    write("m/model.json", Path("m/model.json").read_text().replace('"phi.tsv"', '"pii.tsv"'))
    lda("train", PLANTED / "corpus.txt", "-k", 2, "-n", 2, "-o", "m")
    assert lda_cli.load("m").n_topics == 2 and Path("m/notes.txt").read_text() == "mine"


def test_init_from_reads_its_parent_s_column_if_there_is_one():
    lda("train", write("a.csv", "text,raw\nfig,Fig nut\n"), "-k", 1, "--text-column", "raw", "--tokenize", "-o", "m")
    assert lda_cli.train("a.csv", init_from="m").vocabulary == ["fig", "nut"]
    assert lda_cli.train(write("b.csv", "text\nFig\n"), init_from="m").vocabulary == ["fig"]
