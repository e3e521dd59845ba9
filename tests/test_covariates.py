"""An alpha for each document: --covariates and --label-column."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import count_pairs, guided_corpus, lda, lda_json, log_evidence, posts, results, training_tokens
from scipy.optimize import minimize

import lda_cli
from lda_cli.corpus.chunks import Labels
from lda_cli.models.priors import DocumentPrior
from lda_cli.models.regression import Exposures, VaryingPrior
from lda_cli.models.training import Training
from lda_cli.run.checkpoint import Checkpoint
from lda_cli.runtime.arrays import Rows
from lda_cli.variables.design import Design, kinds_of
from lda_cli.variables.label_sets import label_sets
from lda_cli.variables.table import Table


def table_of(**columns):
    metadata = {name: list(map(str, values)) for name, values in columns.items()}
    return Table(Labels(None, metadata), np.ones(len(next(iter(columns.values())))), "posts.csv")


def test_the_regression_finds_the_mode_that_a_general_optimiser_does():
    rng = np.random.default_rng(0)
    side, age = rng.integers(2, size=300), rng.normal(size=300).round(1)
    features = np.column_stack([np.ones(300), side == 0, side == 1, (age - age.mean()) / age.std()])
    counts = np.array(
        [rng.multinomial(30, rng.dirichlet(row)) for row in np.exp(features @ rng.normal(0, 0.5, (4, 3)))]
    )
    table = table_of(side=side, age=age)
    design = Design.of(table, "side:factor,age", None)
    encoded, kinds = kinds_of(design.encode(table))
    prior = VaryingPrior(
        DocumentPrior([1] * 3, 3, True), kinds, counts.sum(1), design, encoded, Exposures(np.ones(3), np.ones(3))
    )
    prior.regress([Rows.of(counts[:100]), Rows.of(counts[100:])], steps=200)

    def loss(flat):
        weights = flat.reshape(4, 3)
        return (
            weights[0] @ weights[0] / 200
            + np.square(weights[1:]).sum()
            - log_evidence(counts, np.exp(features @ weights))
        )

    assert np.allclose(prior.coefficients.ravel(), minimize(loss, np.zeros(12)).x, atol=2e-3)
    assert prior.log_evidence([Rows.of(counts)]) == pytest.approx(log_evidence(counts, prior.of_documents(0, 300)))


def test_new_documents_get_the_alpha_of_their_covariates(caplog):
    lda_cli.train(posts(600), 5, covariates="side", iterations=40, output="m")
    model = lda_cli.load("m")
    first = [words[0][:2] for words in model.top_words(1)].index("s0")
    new = pd.DataFrame({"Side": ["a", "B ", "", "c"], "text": "s4w1"})
    a, b, blank, unseen = model.infer(new)[:, first]
    assert 2 * a < b and a < blank < b and blank == unseen == model.infer(["s4w1"])[0, first]
    assert "2 documents had no 'side', or one that the model has not seen, such as 'c'" in caplog.text
    new.assign(id=list("wxyz")).drop(columns="text").to_csv("sides.csv", index=False)
    assert np.array_equal(model.infer(new[["text"]].assign(id=list("wxyz")), metadata="sides.csv"), model.infer(new))
    short = posts(400, seed=1, length=2)
    swapped = short.assign(side=short.side.map({"a": "b", "b": "a"}))
    for estimator in ("completion", "left-to-right"):
        assert (
            model.evaluate(short, estimator=estimator)["perplexity"]
            < model.evaluate(swapped, estimator=estimator)["perplexity"]
        )


def test_empty_documents_change_nothing():
    frame = posts(90)
    options = {"covariates": "side,age", "label_column": "label", "seed_words": {"common": "s4w1"}, "iterations": 20}
    with_empty = pd.concat([frame[:9].assign(text="", label="other"), frame], ignore_index=True)
    assert np.array_equal(lda_cli.train(frame, **options).phi, lda_cli.train(with_empty, **options).phi)


def test_theta_holds_each_document_s_own_alpha():
    frame = posts(50)
    frame.loc[7, "text"] = ""
    model = lda_cli.train(frame, 3, covariates="side,age:smooth", iterations=20, samples=1)
    block, topics = training_tokens(model, frame)
    regression = model.topics.regression
    alpha = regression.alpha(regression.design.encode(Table(model.documents.labels, block.lengths, "")))
    weights = count_pairs(block.owners(), topics, (50, 3)) + alpha
    assert np.allclose(model.theta, weights / weights.sum(1, keepdims=True), rtol=1e-5)


@pytest.mark.parametrize("options", [{}, {"starts": 1}, {"alpha": 0.1}, {"topics": 4}, {"topics": 280, "starts": 2}])
def test_a_document_uses_only_its_labels_and_the_free_topics(options):
    frame = posts()
    frame.loc[0, "label"] = "about 1; About 3"
    model = lda_cli.train(frame, label_column="label", iterations=20, **options)
    assert model.record.guided == [f"about {n}" for n in range(4)] and model.n_topics == options.get("topics", 5)
    allowed = [[not label or name in label.lower() for name in model.record.guided] for label in frame.label]
    assert np.array_equal(model.theta[:, :4] > 0, allowed)
    new = posts(seed=1)
    assert np.mean([row["topic"] for row in model.assign(new, seeded_only=True)] == new.subject) > 0.97


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["a;b", "B | c", "", "a"], [["a", "B"], ["B", "c"], [], ["a"]]),
        (["('a',)", "NA", "{'a', 'b'}", "(none)"], [["a"], [], ["a", "b"], ["(none)"]]),
        (["a, b", "b", "a,b"], [["a", "b"], ["b"], ["a", "b"]]),
        (["arts, crafts", "sport"], [["arts, crafts"], ["sport"]]),
        (['["x, y", "z"]', "['z']", "[]", "[1, 2]"], [["x, y", "z"], ["z"], [], ["1", "2"]]),
    ],
)
def test_several_labels_as_people_write_them(cells, expected):
    names, sets, of_document = label_sets(table_of(label=cells * 3), "Label")
    assert [[names[label] for label in sets[number]] for number in of_document[: len(cells)]] == expected


@pytest.mark.parametrize(
    ("terms", "names"),
    [
        ("side, age", ["side=b", "age"]),
        ("side*age", ["side=b", "age", "side=b*age"]),
        ("grade:factor", ["grade=9", "grade=10"]),
        ("day:year", ["day=2021"]),
        ("day:smooth", ["day=2020-12-28", "day=2021-01-01", "day=2021-01-05"]),
        ("share, place", ["share", "place=US"]),
        ("weight, kg", ["weight, kg"]),
    ],
)
def test_terms(terms, names):
    days = pd.date_range("2020-12-25", periods=12).strftime("%d/%m/%Y")
    more = {"weight, kg": ["1,5", "2", "NA"] * 4, "share": ["1%", "2%", "5%"] * 4, "place": ["NA", "US"] * 6}
    table = table_of(side=["b", "a", "A"] * 4, age=range(12), grade=[10, 9, 8, "8.0"] * 3, day=days, **more)
    assert [contrast.name for contrast in Design.of(table, terms, None).contrasts()] == names


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--covariates", "sid"], "No metadata column 'sid'"),
        (["--covariates", "__import__('os')"], "No metadata column"),
        (["--covariates", "same"], "the same value for every document"),
        (["--covariates", "age,months"], "collinear: months follows from age and months"),
        (["--covariates", "side,label,subject:factor"], "collinear"),
        (["--covariates", "name"], "a level for nearly every document"),
        (["--covariates", "typed"], "'unknown' in column 'typed' (document 60) is not a number"),
        (["--covariates", "age*age"], "COLUMN:smooth"),
        (["--covariates", "side:age"], "a*b"),
        (["--covariates", "side", "--alpha", 1], "leave out --alpha"),
        (["--label-column", "name"], "one for nearly every document"),
        (["--label-column", "label", "-k", 3], "at least the 4"),
    ],
)
def test_bad_terms_stop_the_run(options, cause):
    frame = posts(60)
    more = {"same": 1, "months": 12 * frame.age, "name": [f"n{n}" for n in range(60)], "typed": [*range(59), "unknown"]}
    frame.assign(**more).to_csv("posts.csv", index=False)
    assert cause in lda("train", "posts.csv", "-k", 5, *options, "-o", "m", code=(2, 3)).stderr
    assert not Path("m").exists()


def test_threads_and_a_checkpoint_change_no_byte_and_new_metadata_is_a_new_corpus(monkeypatch, many_cpus):
    command = "train", *guided_corpus(), "-n", 25, "--starts", 2, "--checkpoint-every", 0
    monkeypatch.setattr("lda_cli.models.lda.shard.THREAD_TOKENS", 1)
    lda(*command[:-2], "-j", 1, "-o", "whole")
    assert lda_cli.load("whole").record.guided == ["common", "About 2", "about 0", "about 1", "about 3"]

    def stop_part_way():
        def save(checkpoint, training: Training, usual=Checkpoint.save):
            if training.iteration == 13:
                usual(checkpoint, training)
                raise OSError(5, "stopped")

        with monkeypatch.context() as patch:
            patch.setattr(Checkpoint, "save", save)
            lda(*command, "-j", 3, "-o", "m", code=1)

    stop_part_way()
    assert "Continuing" in lda(*command[:-2], "-j", 2, "-o", "m").stderr
    assert results("m") == results("whole")
    assert lda_json(*command[:-2], "-o", "m", "--update")["up_to_date"]
    stop_part_way()
    frame = posts()
    frame.loc[0, "label"] = f"about {(frame.subject[0] + 1) % 4}"
    frame.to_csv("posts.csv", index=False)
    assert "another corpus" in lda(*command[:-2], "-o", "m").stderr
    summary = lda_json(*command[:-2], "-o", "whole", "--update")
    assert not summary["up_to_date"] and max(summary["drift"][:5]) < 0.1
    assert np.array_equal(lda_cli.load("whole").theta == 0, lda_cli.load("m").theta == 0)
