"""`lda effects`. benchmarks/effects.py has the full simulation."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import SAMPLES, lda, lda_json, posts
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, stats

import lda_cli
from lda_cli.analysis.least_squares import LeastSquares, q_values

SIDE_COLUMNS = ["documents", "clusters", "baseline_documents", "baseline_clusters"]


def short_texts(seed, n=4000):
    """Eight words from two topics that overlap. Treatment raises the first topic's mean share by 0.3."""
    rng = np.random.default_rng(seed)
    phi = np.repeat([[6, 3, 1], [1, 3, 6]], 10, axis=1) / 100
    treated = np.arange(n) % 2
    share = rng.beta(0.35 + 0.3 * treated, 0.65 - 0.3 * treated)
    bags = rng.multinomial(8, np.column_stack([share, 1 - share]) @ phi)
    texts = [" ".join(f"w{word}" for word in np.repeat(range(30), bag)) for bag in bags]
    return pd.DataFrame({"treated": treated, "share": share, "text": texts})


@pytest.mark.parametrize("covariates", [None, "treated"])
def test_a_planted_effect_is_found_where_theta_understates_it(covariates):
    frame = short_texts(0)
    model = lda_cli.train(frame, 2, covariates=covariates, iterations=150, starts=2)
    first = int(model.phi[model.vocabulary.index("w0")].argmax())
    # With so few words, the topics themselves are known only roughly. This is the effect on those that were found.
    rates = model.phi[[model.vocabulary.index(f"w{word}") for word in range(10)]].sum(0)
    for sample in (frame, short_texts(1)):
        planted = np.ptp(sample.groupby("treated").share.mean()) * 0.5 / np.ptp(rates)
        (row,) = model.effects("treated", None if sample is frame else sample, topics=first)
        assert row["estimate"] == pytest.approx(planted, rel=0.08) and 0.04 < row["high"] - row["low"] < 0.08
    if covariates is None:
        assert np.ptp(pd.Series(model.theta[:, first]).groupby(frame.treated).mean()) < 0.7 * 0.3


def test_the_robust_error_is_bell_and_mccaffrey_s():
    rng = np.random.default_rng(0)
    clusters = np.repeat(range(5), [2, 3, 9, 12, 14])
    matrix = np.column_stack([np.ones(40), clusters % 2, rng.normal(size=40)])
    outcome = rng.normal(size=40) * (1 + 30 * (clusters == 1)) + 20 * (clusters == 1)
    weights = np.linalg.pinv(matrix)[1]
    maker = np.eye(40) - matrix @ np.linalg.pinv(matrix)
    members = [clusters == cluster for cluster in range(5)]
    rows = np.array([weights[own] @ linalg.inv(linalg.sqrtm(maker[own][:, own])) @ maker[own] for own in members])
    eigenvalues = np.linalg.eigvalsh(rows @ rows.T)
    variance, freedom = LeastSquares(matrix, clusters)._robust((maker @ outcome)[:, None], 1)
    assert variance == pytest.approx(np.square(rows @ outcome).sum())
    assert freedom == pytest.approx(eigenvalues.sum() ** 2 / np.square(eigenvalues).sum())


@pytest.mark.parametrize(
    ("sizes", "n_treated", "least"),
    [([1] * 600, 300, 0.035), ([1] * 600, 15, 0), ([20, 40, 60, 80, 100, 300], 3, 0.005), ([50] * 12, 1, 0.03)],
)
def test_false_alarms_are_at_most_one_in_twenty(sizes, n_treated, least):
    rng = np.random.default_rng(0)
    clusters = np.repeat(range(len(sizes)), sizes)
    means = rng.beta(8, 72, (len(sizes), 1500))[clusters] if sizes[0] > 1 else np.full((600, 1500), 0.1)
    matrix = np.column_stack([np.ones(600), clusters < n_treated])
    found = LeastSquares(matrix, clusters if sizes[0] > 1 else None).fit(rng.beta(means, 1 - means))
    assert least <= np.mean(found.p[1] < 0.05) < 0.065
    assert np.array_equal(found.p[1] < 0.05, found.low[1] * found.high[1] > 0)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=9))
def test_q_values_are_benjamini_and_hochberg_s(p):
    assert np.allclose(q_values(np.array([p]))[0], stats.false_discovery_control(p))


def test_the_command_with_clusters_and_wherever_the_corpus_is():
    frame = posts().assign(author=lambda rows: rows.side + (rows.age % 3).astype(str))
    frame.loc[0, "side"] = ""
    frame.to_csv("posts.csv", index=False)
    lda("train", "posts.csv", "-k", 4, "-n", 30, "-o", "m")
    command = "effects", "m", "--on", "side,age"
    rows = lda_json(*command)
    assert list(rows[0]) == ["topic", "term", "estimate", "low", "high", "p", "q", "topic_name", *SIDE_COLUMNS]
    assert [row["term"] for row in rows] == ["side=b", "age"] * 4
    shares = (frame.subject == 0).groupby(frame.side).mean()
    (first,) = (row for row in rows[::2] if row["topic_name"].startswith("s0"))
    assert first["estimate"] == pytest.approx(shares["b"] - shares["a"], abs=0.02) and sum(
        row["estimate"] for row in rows[::2]
    ) == pytest.approx(0, abs=0.02)
    assert (
        "Left out 1 document" in lda(*command).stderr and "in 6 clusters" in lda(*command, "--cluster", "author").stderr
    )
    assert "too few values of 'side'" in lda("effects", "m", "--on", "side", "--cluster", "side", code=3).stderr
    Path("posts.csv").rename("moved.csv")
    assert "--corpus" in lda(*command, code=3).stderr
    assert rows == lda_json(*command, "--corpus", "moved.csv", "-j", 1) == lda_json(*command, "moved.csv")


def test_passages_are_clustered_by_their_source():
    model = lda_cli.train(posts(30, length=200), 4, chunk=20, iterations=30)

    def widths(cluster):
        return np.array([row["high"] - row["low"] for row in model.effects("side", cluster=cluster)])

    assert np.array_equal(widths(None), widths("source")) and widths(None).sum() > 2 * widths("none").sum()


def test_clusters_may_be_fixed_effects_too():
    frame = posts().assign(author=lambda rows: rows.age % 8)
    model = lda_cli.train(frame, 4, iterations=30)
    side, *authors = model.effects("side,author:factor", cluster="author", topics=0)
    (plain,) = model.effects("side", topics=0)
    assert side["high"] - side["low"] == pytest.approx(plain["high"] - plain["low"], rel=0.5)
    assert all(row["estimate"] is not None and row["p"] is None for row in authors)


def test_training_documents_are_known_in_any_order_and_changed_metadata_is_read():
    frame = posts(80, length=6)
    frame.to_csv("posts.csv", index=False)
    lda("train", "posts.csv", "-k", 4, "-n", 30, "-o", "m")

    def estimates(*corpus):
        return np.array([row["estimate"] for row in lda_json("effects", "m", *corpus, "--on", "side")])

    usual = estimates()
    frame[::-1].to_csv("backwards.csv", index=False)
    assert np.allclose(estimates("backwards.csv"), usual, atol=1e-5)
    frame.assign(side=frame.side.map({"a": "b", "b": "a"})).to_csv("posts.csv", index=False)
    assert np.allclose(estimates(), -usual, atol=1e-5)


def test_labels_cannot_vouch_for_themselves(caplog):
    frame = posts()
    lda_cli.train(frame, label_column="label", iterations=10).effects("side")
    assert "Left out 100 training documents" in caplog.text
    model = lda_cli.train(frame, label_column="side", iterations=10)
    with pytest.raises(lda_cli.LdaError, match="OTHER-CORPUS"):
        model.effects("side")
    assert model.effects("side", posts(seed=1))[0]["q"] < 0.01


def test_training_documents_are_still_known_once_their_file_has_changed():
    frame = posts(200)
    frame["text"] = [" ".join(text.split()[: 4 + number % 13]) for number, text in enumerate(frame.text)]
    frame.to_csv("posts.csv", index=False)
    lda("train", "posts.csv", "-k", 4, "-n", 30, "-o", "plain")
    lda("train", "posts.csv", "--label-column", "side", "-n", 10, "-o", "labelled")
    assert "bound to differ" in lda("trends", "labelled", "--by", "side").stderr

    def estimates():
        return [row["estimate"] for row in lda_json("effects", "plain", "--on", "side")]

    usual = estimates()
    with Path("posts.csv").open("a") as file:
        file.write(",30,1,,s1w1\n")
    assert estimates() == pytest.approx(usual, abs=1e-5)
    assert "Most of these are training" in lda("effects", "labelled", "--on", "side", code=2).stderr
    frame[::-1].to_csv("posts.csv", index=False)
    assert "Most of these are training" in lda("effects", "labelled", "--on", "side", code=2).stderr
    Path("labelled/state.keys.npz").unlink()
    assert "nothing tells these" in lda("effects", "labelled", "--on", "side", code=2).stderr
    assert "taken to be new" in lda("effects", "labelled", "posts.csv", "--on", "side").stderr


@pytest.fixture(scope="module")
def model_with_small_levels():
    frame = posts(120).assign(author=lambda rows: rows.index // 10)
    frame["team"] = ["lone"] * 10 + ["a", "b"] * 55
    frame["kind"] = ["rare"] + ["common"] * 119
    frame["flag"] = [1] + [0] * 119
    return lda_cli.train(frame, 4, iterations=10)


@pytest.mark.parametrize(
    ("terms", "cluster", "expected"),
    [
        ("team", "author", ["team=lone"]),
        ("team", None, []),
        ("kind", None, ["kind=rare"]),
        ("flag,side", None, ["flag"]),
    ],
)
def test_a_side_of_one_document_or_cluster_has_no_interval(model_with_small_levels, terms, cluster, expected):
    rows = model_with_small_levels.effects(terms, cluster=cluster, topics=0)
    assert all(row["estimate"] is not None for row in rows)
    for name in ("low", "high", "p", "q"):
        assert [row["term"] for row in rows if row[name] is None] == expected


def test_a_coefficient_that_one_row_identifies_cannot_be_judged():
    side = np.arange(40) % 2
    nearly_side = np.where(np.arange(40) == 0, 1, side)
    matrix = np.column_stack([np.ones(40), side, nearly_side, np.arange(40) % 3])
    assert LeastSquares(matrix, None).can_judge.tolist() == [True, False, False, True]


def test_each_side_s_documents_and_clusters_are_counted(model_with_small_levels):
    rows = model_with_small_levels.effects("team", cluster="author", topics=0)
    rows += model_with_small_levels.effects("author", cluster="author", topics=0)
    assert [[row[name] for name in SIDE_COLUMNS] for row in rows] == [[55, 11, 55, 11], [10, 1, 55, 11], [60, 6, 60, 6]]


def test_chance_effects_of_a_covariate_in_the_prior_match_their_intervals():
    frame = pd.read_csv(SAMPLES / "sotu.tsv", sep="\t")[:1500]
    frame["text"] = [" ".join(text.split()[:6]) for text in frame.text]
    coins = [f"coin{number}" for number in range(12)]
    frame[coins] = np.random.default_rng(0).integers(2, size=(len(frame), len(coins)))
    rows = lda_cli.train(frame, 10, covariates=coins, starts=2, iterations=150).effects(coins)
    scores = [row["estimate"] / (row["high"] - row["low"]) * 2 * 1.96 for row in rows]
    assert 0.8 < np.std(scores) < 1.2


def test_a_covariate_in_the_prior_does_not_widen_intervals_on_new_documents():
    model = lda_cli.train(posts(length=5), 4, covariates="side", iterations=30)
    new = posts(seed=1)
    rows = model.effects("side", new)
    model.topics.regression = None
    assert rows == model.effects("side", new)
