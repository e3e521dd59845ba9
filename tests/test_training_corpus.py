"""A model stores no free text, and recognises its own documents when it reads the rest from a corpus."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import PLANTED, lda, lda_json, manifest, posts, subjects, table, write
from hypothesis import given
from hypothesis import strategies as st

import lda_cli
from lda_cli.analysis.recognition import NO_MATCH, DocumentIndex, identify_documents
from lda_cli.corpus.chunks import Labels

QUICK = "-k", 2, "-n", 5
ROW_COUNT = 60

STORED_COLUMNS = {
    "party": lambda row: ["Green", "Red", "NA"][row % 3],
    "author": lambda row: f"Author {row // 3}",
    "product": lambda row: f"Credit reporting, credit repair services, or other reports of type {row % 4}",
    "age": lambda row: 18 + row,
    "price": lambda row: f"${row},{row:03}.50",
    "score": lambda row: row / 7,
    "date": lambda row: f"2020-01-{row % 28 + 1:02} 10:{row:02}:00",
    "posted": lambda row: f"March {row % 28 + 1}, {1950 + row}",
    "time": lambda row: 1_600_000_000 + row,
    "fiscal_year": lambda row: ["2019-2020", "2020-2021"][row % 2],
    "mobile_os": lambda row: ["Android 13", "iOS 17"][row % 2],
    "rating": lambda row: row % 5 if row else "unknown",
    "mobile": lambda row: ["yes", "no"][row % 2],
}
UNSTORED_COLUMNS = {
    "raw": lambda row: f"SECRET answer number {row}, as it was typed",
    "name": lambda row: f"SECRET{row}",
    "other": lambda row: "no" if row % 10 else f"SECRET remark number {row} by a respondent who had more to say",
    "brief": lambda row: "no" if row % 10 else f"my SECRET is {row}",
    "reason": lambda row: f"code{row % 15}" if row else "a SECRET that was written in",
    "amount": lambda row: row if row else "ask SECRET Doe",
    "sparse": lambda row: "" if row else "I have SECRET",
    "tel": lambda row: 20_120_000 + row,
    "contact": lambda row: f"SECRET{row % 5}@example.com",
    "number": lambda row: f"+1 (555) 010-{row % 5:04}",
    "caller": lambda row: 5_550_100_000 + row,
    "home address": lambda row: f"{row % 5} SECRET Road",
}


@pytest.fixture
def frame():
    columns = {name: list(map(make, range(ROW_COUNT))) for name, make in (UNSTORED_COLUMNS | STORED_COLUMNS).items()}
    frame = pd.DataFrame(columns | {"text": subjects(ROW_COUNT, range(2)).splitlines()})
    frame.to_csv("a.csv", index=False)
    return frame


def test_only_numbers_dates_and_categories_are_stored(frame):
    message = lda("train", "a.csv", *QUICK, "-o", "m").stderr
    assert list(table("m/documents.tsv")) == ["tokens", *STORED_COLUMNS]
    assert ", ".join(STORED_COLUMNS) in message and ", ".join(UNSTORED_COLUMNS) in message


def test_no_output_of_a_model_holds_an_unstored_cell(frame):
    model = lda_cli.train(frame, 2, iterations=5)
    model.trends("contact")
    model.save("out/m")
    lda("export", "out/m", "--to", "csv", "-o", "out/tables")
    write("out/pickle", pickle.dumps(model))
    write("out/frame", model.to_frame("documents").to_csv())
    assert [path for path in Path("out").rglob("*") if path.is_file() and b"SECRET" in path.read_bytes()] == []


@pytest.mark.parametrize("options", [{}, {"chunk": 5}])
def test_copies_and_passages_do_not_make_free_text_a_category(frame, options):
    model = lda_cli.train(pd.concat([frame] * 6), 2, iterations=1, **options)
    assert model.manifest["unstored_columns"] == list(UNSTORED_COLUMNS)


@pytest.mark.parametrize(("value", "expected"), [("RAW,name", ["raw", "name"]), ("all", list(UNSTORED_COLUMNS))])
def test_keep_columns_stores_more(frame, value, expected):
    lda("train", "a.csv", *QUICK, "--keep-columns", value, "-o", "m")
    assert list(table("m/documents.tsv")) == ["tokens", *expected, *STORED_COLUMNS]


def test_keep_columns_refuses_an_unknown_column(frame):
    assert "No metadata column 'nope'" in lda("train", "a.csv", *QUICK, "--keep-columns", "nope", code=2).stderr


def test_a_covariate_is_always_stored(frame):
    assert "contact" not in lda_cli.train(frame, 2, iterations=1, covariates="contact").manifest["unstored_columns"]


@pytest.mark.parametrize("options", [(), ("--chunk", 20)])
def test_commands_read_unstored_columns_from_the_corpus(frame, options):
    lda("train", "a.csv", *QUICK, *options, "-o", "m")
    lda("train", "a.csv", *QUICK, *options, "--keep-columns", "all", "-o", "all")
    commands = [("documents",), ("trends", "--by", "contact"), ("effects", "--on", "party", "--cluster", "contact")]
    commands += [("trends", "--by", "contact", "--roll-up"), ("documents", "--roll-up")] if options else []
    for command, *arguments in commands:
        assert lda_json(command, "m", *arguments) == lda_json(command, "all", *arguments)
    assert "SECRET answer" in lda("report", "m", "--show", "raw", "-o", "-").stdout


def test_unstored_columns_follow_their_documents_in_a_changed_corpus(frame):
    lda("train", "a.csv", *QUICK, "-o", "m")
    expected = lda_json("trends", "m", "--by", "contact")
    pd.concat([frame[:3].assign(text="s0w1 s1w1"), frame[::-1]]).to_csv("a.csv", index=False)
    assert lda_json("trends", "m", "--by", "contact") == expected


def test_an_unstored_column_of_a_metadata_table_is_read_from_that(frame):
    frame.rename_axis("id").to_csv("more.csv", columns=["contact"])
    frame.rename_axis("id").to_csv("a.csv", columns=["text"])
    lda("train", "a.csv", *QUICK, "--metadata", "more.csv", "-o", "m")
    rows = lda_json("documents", "m")
    assert all(row["contact"] == frame.contact[int(row["doc"])] for row in rows)
    write("a.csv", Path("a.csv").read_text() + "new,s0w1\n")
    assert lda_json("documents", "m") == rows
    Path("more.csv").rename("moved.csv")
    assert "Name a copy with --metadata" in lda("trends", "m", "--by", "contact", code=3).stderr
    assert lda_json("documents", "m", "--metadata", "moved.csv") == rows


def test_an_unstored_column_without_its_corpus_is_an_error_with_advice(frame):
    lda("train", "a.csv", *QUICK, "-o", "m")
    expected = lda_json("trends", "m", "--by", "contact")
    Path("a.csv").rename("moved.csv")
    assert "--keep-columns contact" in lda("trends", "m", "--by", "contact", code=3).stderr
    assert lda_json("trends", "m", "--by", "contact", "--corpus", "moved.csv") == expected


@pytest.mark.parametrize("option", [(), ("--no-text",)])
def test_a_report_does_not_list_dropped_words(option):
    lda("train", write("a.txt", subjects(30, range(2))), *QUICK, "--drop-words", "Quixote", "-o", "m")
    assert "quixote" not in lda("report", "m", *option, "-o", "-").stdout.lower()


@pytest.mark.parametrize("has_ids", [False, True])
def test_another_corpus_of_the_same_size_gives_no_excerpts(has_ids):
    for name, seed in (("a.csv", 0), ("other.csv", 1)):
        posts(30, seed).rename_axis("id").to_csv(name, index=has_ids)
    lda("train", "a.csv", *QUICK, "-o", "m")
    assert "none of its documents" in lda("documents", "m", "--corpus", "other.csv", code=3).stderr
    Path("other.csv").replace("a.csv")
    assert "excerpt" not in lda_json("documents", "m")[0]


@pytest.mark.parametrize("options", [(), ("--chunk", 20)])
def test_a_grown_directory_keeps_its_excerpts_except_for_an_edited_document(options):
    for number, text in enumerate(subjects(8, range(2)).splitlines()):
        write(f"docs/{number}.txt", text)
    lda("train", "docs", *QUICK, *options, "-o", "m")
    before = lda_json("documents", "m", "--top", 20)
    write("docs/0-new.txt", subjects(1, range(2), seed=1))
    write("docs/3.txt", subjects(1, range(2), seed=2))
    expected = [row | {"excerpt": ""} if row["doc"].startswith("3.txt") else row for row in before]
    assert lda_json("documents", "m", "--top", 20) == expected != before


def test_a_model_without_keys_verifies_excerpts_by_ids_and_lengths():
    lines = [" ".join(line.split()[: 5 + row]) for row, line in enumerate(subjects(30, range(2)).splitlines())]
    lda("train", write("a.txt", "\n".join(lines)), *QUICK, "-o", "m")
    expected = lda_json("documents", "m")
    Path("m/state.keys.npz").unlink()
    write("a.txt", "\n".join([*lines, "s0w1"]))
    assert lda_json("documents", "m") == expected
    lda("documents", "m", "--corpus", write("reversed.txt", "\n".join(lines[::-1])), code=3)


@given(st.lists(st.integers(1, 20), min_size=1), st.lists(st.integers(1, 20)))
def test_without_ids_a_document_is_identified_only_by_its_position_or_by_unique_words(training_keys, keys):
    training, documents = (
        DocumentIndex(Labels(), np.full(len(each), 20), np.array(each, np.uint64)) for each in (training_keys, keys)
    )
    for index, (row, key) in enumerate(zip(identify_documents(training, documents), keys, strict=True)):
        if keys[: index + 1] == training_keys[: index + 1]:
            assert row == index
        else:
            assert row == (training_keys.index(key) if keys.count(key) == training_keys.count(key) == 1 else NO_MATCH)


def test_copies_with_ids_keep_their_own_columns_when_the_rows_are_reordered(frame):
    frame = frame.assign(id=range(1, ROW_COUNT + 1), text=list(frame.text[:20]) * 3)
    frame.to_csv("a.csv", index=False)
    lda("train", "a.csv", *QUICK, "-o", "m")
    frame[::-1].to_csv("a.csv", index=False)
    assert all(row["name"] == f"SECRET{int(row['doc']) - 1}" for row in lda_json("documents", "m"))


def test_an_id_column_that_is_switched_off_is_not_stored(frame):
    model = lda_cli.train(frame.assign(id=range(100, 100 + ROW_COUNT)), 2, iterations=1, id_column="none")
    assert "id" not in model.to_frame("documents")


def test_an_unpickled_model_takes_an_unstored_column_from_the_frame(frame):
    model = lda_cli.train(frame, 2, iterations=5)
    assert pickle.loads(pickle.dumps(model)).trends("contact", corpus=frame[::-1]) == model.trends("contact")


def test_evaluate_recognises_training_documents_that_it_cuts_into_passages(planted_model):
    scores = lda_json("evaluate", planted_model, PLANTED / "corpus.txt", "--chunk", 10)
    assert scores["training_documents"] == scores["documents"] > 400


@pytest.mark.parametrize(("training_count", "new_count"), [(400, 0), (399, 1), (3, 100), (0, 100)])
def test_evaluate_counts_the_training_documents(planted_model, training_count, new_count):
    lines = (PLANTED / "corpus.txt").read_text().splitlines()
    new = [f"{line} w001" for line in lines[:new_count]]
    corpus = write("a.txt", "\n".join([*new, *reversed(lines[:training_count])]))
    scores = lda_json("evaluate", planted_model, corpus)
    assert (scores["training_documents"], scores["training_corpus"]) == (training_count, training_count > new_count)
    warning = f"{training_count} of {training_count + new_count} documents"
    assert (warning in lda("evaluate", planted_model, corpus, "-q").stderr) == (training_count > 0)


def test_evaluate_warns_of_short_texts_only_beyond_chance():
    lda("train", write("a.txt", subjects(600, range(5), length=2, per_document=1)), *QUICK, "-o", "m")
    new = write("new.txt", subjects(600, range(5), length=2, per_document=1, seed=1))
    assert lda_json("evaluate", "m", new)["training_documents"] > 100
    assert lda("evaluate", "m", new, "-q").stderr == ""
    assert "600 of 600" in lda("evaluate", "m", "a.txt", "-q").stderr


def test_evaluate_recognises_the_whole_corpus_without_keys_or_the_original_file():
    lines = subjects(30, range(2)).splitlines()
    lda("train", "-", *QUICK, "-o", "m", stdin="\n".join(lines))
    Path("m/state.keys.npz").unlink()
    assert lda_json("evaluate", "m", write("a.txt", "\n".join(lines[::-1])))["training_documents"] == 30
    assert manifest("m")["corpus"]["path"] == "-"
