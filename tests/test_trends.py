"""`lda trends` and `lda documents`."""

from datetime import UTC, date, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import lda, lda_json, posts, subjects, table, write
from hypothesis import example, given
from hypothesis import strategies as st

import lda_cli
from lda_cli.variables.dates import periods


def train_on(values, texts=None):
    texts = texts or subjects(len(values), range(2), length=5).splitlines()
    pd.DataFrame({"Date": values, "text": texts}).to_csv("dated.csv", index=False)
    lda("train", "dated.csv", "-k", 2, "-n", 10, "-o", "m")


@pytest.mark.parametrize(
    "values",
    [
        ["2024-03-01", "1970-12-25T23:30:00-05:00"],
        ["1/3/2024", "25/12/1970"],
        ["03/01/24 10:00 AM", "12/25/70"],
        ["01.03.2024", "25.12.1970"],
        ["March 1st, 2024", "Fri, 25 Dec 1970 10:00:00 GMT"],
        ["20240301", "1970/12/25"],
        ["10:30 01.03.2024.", "25/12/1970-10:30"],
        ["202403011030", "1970年12月25日"],
        ["1709294400", "25-Dec-70"],
        ["2024-03-01 10.30.15", "1970-12-25_11-25-45"],
        ["Fri Mar 01 20:19:24 +0000 2024", "25/Dec/1970:13:55:36 -0700"],
        ["2024:03:01 10:30:15", "19701225T103015Z"],
        ["1 March 2024 at 10.30", "Dec 25, 70"],
    ],
)
def test_dates_as_people_write_them(values):
    train_on(values)
    assert [row["group"] for row in lda_json("trends", "m", "--by", "date:day", "--topic", 0)] == [
        "1970-12-25",
        "2024-03-01",
    ]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (["01/02/2024", "03/04/2024"], "--date-order"),
        (["13/02/2024", "02/13/2024"], "has the month first"),
        (["2024-01-01", "soon"], "line 3: 'soon' in column 'Date' (document 2) is not a date"),
        (["24-03-15", "23-11-20"], "could have the year first"),
        (["2024", "2025"], "does not give the month"),
        (["45321", "45322"], "is not a date"),
    ],
)
def test_unclear_dates_are_refused(values, cause):
    train_on(values)
    assert cause in lda("trends", "m", "--by", "date:month", code=3).stderr


def test_the_date_order_can_be_given():
    train_on(["01/02/2024", "03/02/2024"])
    assert lda_json("trends", "m", "--by", "date:month", "--date-order", "dmy")[0]["group"] == "2024-02"


def test_shares_and_intervals_leave_out_empty_documents():
    train_on([10] * 6 + [9] * 4, ["", *subjects(9, range(2), length=5).splitlines()])
    nine, ten = lda_json("trends", "m", "--by", "date", "--topic", 1)
    shares = table("m/theta.tsv").topic_1.iloc[1:6]
    assert (nine["group"], nine["documents"], ten["documents"]) == ("9", 4, 5)
    assert 0 < ten["low"] < ten["share"] == pytest.approx(shares.mean(), abs=1e-5)
    assert ten["share"] < ten["high"] < 1
    assert "The columns are: Date" in lda("trends", "m", "--by", "year", code=2).stderr


def test_documents_lists_the_largest_shares_with_their_excerpts():
    lines = subjects(30, range(2), length=5).splitlines()
    lda("train", write("corpus.txt", "\n".join(lines)), "-k", 2, "-n", 10, "-o", "m")
    rows = lda_json("documents", "m", "--topic", 1, "--top", 3)
    assert [row["share"] for row in rows] == pytest.approx(list(table("m/theta.tsv").topic_1.nlargest(3)))
    assert [row["excerpt"] for row in rows] == [lines[int(row["doc"]) - 1] for row in rows]
    Path("corpus.txt").rename("copy.txt")
    assert "excerpt" not in lda_json("documents", "m")[0]
    assert lda_json("documents", "m", "--topic", 1, "--top", 3, "--corpus", "copy.txt") == rows
    lda("documents", "m", "--topic", 2, code=2)


def period_of(value, period, order=None):
    return periods([value], period, order, lambda _, cause: ValueError(cause)).of_value[value]


@pytest.mark.parametrize(
    ("value", "period", "expected"),
    [
        ("5-7 June 2019", "month", "2019-06"),
        ("10-12 Nov. 2019", "month", "2019-11"),
        ("30 June - 2 July 2019", "year", "2019"),
        ("2020 Jan-Feb", "year", "2020"),
        ("2019 Spring", "year", "2019"),
        ("Q3 2019", "year", "2019"),
        ("03/2024", "month", "2024-03"),
        ("2024-3", "month", "2024-03"),
        ("1876.0", "decade", "1870"),
    ],
)
def test_a_partial_date_gives_what_it_has(value, period, expected):
    assert period_of(value, period) == expected
    with pytest.raises(ValueError, match="does not give the day"):
        period_of(value, "day")


@pytest.mark.parametrize(
    "value",
    [
        *("24/01/05", "23.12.01", "10-11-12 10:30", "5-7 June", "June 10-12", "Mar-24", "Dec 2019 - Jan 2020"),
        *("Dec-Jan 2020", "2019-2020", "2020-03-05 - 2021-01-02", "10.30.15 05.03.2020", "2020-02-30", "1.5", "12"),
        *("circa 1900", "01032024", "311220201200", "Monday"),
    ],
)
def test_a_date_is_never_guessed(value):
    with pytest.raises(ValueError, match=r"is not a date|could have"):
        period_of(value, "year")


@given(
    st.dates(date(1950, 1, 1), date(2025, 12, 31)),
    st.sampled_from(
        [
            *(("%Y-%m-%d", None), ("%Y.%m.%d", None), ("%Y%m%d", None), ("%A, %d %B %Y", None), ("%b %d, %Y", None)),
            *(("%d-%b-%y", None), ("%d/%m/%Y", "dmy"), ("%m/%d/%y", "mdy"), ("%y/%m/%d", "ymd"), ("%d.%m.%y", "dmy")),
        ]
    ),
    st.sampled_from(["", " 10:30", " 9:05:59 PM", " 23.59.01", " 00:00:00.123+05:30", " 10:30 CEST", ", 10:30 UTC"]),
)
def test_any_date_in_any_spelling(day, spelling, time):
    assert period_of(day.strftime(spelling[0]) + time, "day", spelling[1]) == day.isoformat()


@given(st.integers(10**8, 18 * 10**8), st.sampled_from(["", ".5", "000"]))
@example(1_512_011_512, "")
def test_unix_time(seconds, ending):
    assert period_of(f"{seconds}{ending}", "day") == datetime.fromtimestamp(seconds, UTC).date().isoformat()


@pytest.mark.parametrize("size", [5, 30, 100])
def test_intervals_cover_95_percent(size):
    rng = np.random.default_rng(0)
    texts = subjects(12_000, range(12), length=8).splitlines()
    frame = pd.DataFrame({"text": texts, "group": rng.permutation(len(texts)) // size})
    model = lda_cli.train(frame, 12, iterations=30, alpha=0.05)
    rows = pd.DataFrame(model.trends("group"))
    truth = model.theta.mean(0)[rows.topic]
    assert 0.92 < np.mean((rows.low <= truth) & (truth <= rows.high)) < 0.98


def test_a_by_too_many_is_not_dropped():
    train_on([1, 2])
    for command in ("trends", "report"):
        assert "at most one more" in lda(command, "m", *["--by", "date"] * 3, code=2).stderr


def test_weeks_bins_and_lines():
    days = pd.date_range("2020-12-26", periods=12)
    party = ["Left", " left", "Right"] * 4
    texts = subjects(12, range(2)).splitlines()
    model = lda_cli.train(
        pd.DataFrame({"day": days, "age": range(5, 17), "party": party, "text": texts}), 2, iterations=5
    )

    def groups(*by):
        return [(row["group"], row.get("line"), row["documents"]) for row in model.trends(by, topics=0)]

    assert groups("day:week") == [("2020-W52", None, 2), ("2020-W53", None, 7), ("2021-W01", None, 3)]
    assert [group for group, *_ in groups("age:3bins")] == ["5 to 8", "9 to 12", "13 to 16"]
    assert len(groups("age:bins")) == 5
    assert groups("day:year", "party") == [
        ("2020", "Left", 4),
        ("2020", "Right", 2),
        ("2021", "Left", 4),
        ("2021", "Right", 2),
    ]
    assert model.trends(["day:year", "party"], topics=1)[1]["share"] == pytest.approx(model.theta[[2, 5], 1].mean())


def test_copies_within_a_cluster_add_no_certainty():
    texts = subjects(12, range(2)).splitlines()

    def widths(copies, cluster):
        frame = pd.DataFrame({"text": texts, "author": range(12), "side": [0, 1] * 6}).loc[np.repeat(range(12), copies)]
        model = lda_cli.train(frame.reset_index(drop=True), 2, iterations=30, alpha=0.1, beta=0.01)
        return np.mean([row["high"] - row["low"] for row in model.trends("side", cluster=cluster)])

    assert widths(20, "author") == pytest.approx(widths(1, None), rel=0.05)
    assert widths(20, "none") < widths(1, None) / 3


def test_a_corpus_that_now_reads_otherwise_only_loses_its_excerpts(monkeypatch):
    lda("train", write("corpus.txt", "fig\nnut\n"), "-k", 2, "-n", 2, "-o", "m")
    monkeypatch.setattr("lda_cli.corpus.source.Source.chunks", lambda _: iter([(1, "fig\nnut\nmore\n")]))
    assert "No excerpts" in lda("documents", "m").stderr


@pytest.mark.parametrize(("value", "expected"), [("31/12/29", "2029"), ("31/12/30", "1930"), ("1-Jan-00", "2000")])
def test_a_two_digit_year_has_a_fixed_century(value, expected):
    assert period_of(value, "year", "dmy") == expected


def test_two_digit_years_across_the_change_of_century_are_refused():
    train_on(["31/12/29", "13/01/30"])
    assert "four digits" in lda("trends", "m", "--by", "date:year", "--date-order", "dmy", code=3).stderr


def score_differences(model, column):
    """Return each topic's difference between two groups, over the standard error that their intervals imply."""
    rows = pd.DataFrame(model.trends(column))
    share, width = (values.to_numpy().reshape(2, -1) for values in (rows.share, rows.high - rows.low))
    return (share[1] - share[0]) / np.hypot(*width) * 2 * 1.96


@pytest.fixture(scope="module")
def model_of_coins():
    """Its covariates are 12 coin tosses, and `side`, which has a real effect. Its texts have four words."""
    frame = posts(1500, length=4)
    rng = np.random.default_rng(1)
    for number in range(12):
        frame[f"coin{number}"] = rng.integers(2, size=len(frame))
        frame[f"near{number}"] = frame[f"coin{number}"] ^ (rng.random(len(frame)) < 0.1)
        frame[f"other{number}"] = rng.integers(2, size=len(frame))
    covariates = ["side", *(f"coin{number}" for number in range(12))]
    return lda_cli.train(frame, 10, covariates=covariates, starts=2, iterations=150)


@pytest.mark.parametrize("prefix", ["coin", "near", "other"])
def test_chance_differences_match_the_intervals_whatever_is_in_the_prior(model_of_coins, prefix):
    scores = [score_differences(model_of_coins, f"{prefix}{number}") for number in range(12)]
    assert 0.8 < np.std(scores) < 1.2


def test_a_real_difference_in_a_covariate_still_shows(model_of_coins):
    assert score_differences(model_of_coins, "side").max() > 5


def test_a_group_that_is_one_cluster_is_described_by_its_own_documents(caplog):
    frame = posts(120).assign(author=lambda rows: rows.index // 20, team=["lone"] * 20 + ["rest"] * 100)
    model = lda_cli.train(frame, 4, iterations=10)

    def get_bounds(by, cluster):
        return [(row["low"], row["high"]) for row in model.trends(by, topics=0, cluster=cluster)]

    assert get_bounds("author", "author") == get_bounds("author", None)
    (lone, rest), (expected_lone, unclustered_rest) = get_bounds("team", "author"), get_bounds("team", None)
    assert lone == expected_lone and rest != unclustered_rest
    assert [row["clusters"] for row in model.trends("team", topics=0, cluster="author")] == [1, 5]
    assert "only one author: 6 of 6" in caplog.text and "only one author: 1 of 2" in caplog.text


def test_groups_that_labels_determine_are_not_told_apart():
    frame = posts(120).assign(alias=lambda rows: rows.side + "!", half=lambda rows: rows.index % 2)
    model = lda_cli.train(frame, label_column="side", iterations=10)
    for column in ("side", "alias"):
        assert {(row["low"], row["high"]) for row in model.trends(column)} == {(0, 1)}
    assert all(row["high"] - row["low"] < 0.5 for row in model.trends("half"))


def test_a_minority_whose_labels_determine_their_group_is_left_out():
    frame = posts(120).assign(label=lambda rows: rows.side.where(rows.index < 30, ""))
    model = lda_cli.train(frame, label_column="label", iterations=10)
    expected = pd.Series(model.theta[30:, 0]).groupby(frame.side[30:].to_numpy()).mean()
    assert [row["share"] for row in model.trends("side", topics=0)] == pytest.approx(list(expected))
