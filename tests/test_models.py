"""The contract that all four models keep, and then what is particular to each."""

import io
import signal
from pathlib import Path

import numpy as np
import pytest
from helpers import PLANTED, lda, lda_json, manifest, results, subjects, table, trace, write
from scipy import special, stats

import lda_cli
from lda_cli.models.training import Training
from lda_cli.run.request import Request
from lda_cli.runtime.cluster import Cluster
from lda_cli.runtime.threads import Team
from lda_cli.settings import Settings

OPTIONS = {
    "lda": "-k 4 -n 60",
    "plsa": "-k 4 -n 60 --tolerance 0",
    "mixture": "-k 4 -n 60",
    "unigram": "",
}
TEXT = subjects(400, range(4))


@pytest.fixture(params=OPTIONS)
def train(request):
    def run(output="m", *options, text=TEXT, code=0):
        arguments = "--model", request.param, *OPTIONS[request.param].split(), "-o", output
        return lda("train", write("corpus.txt", text), *arguments, *options, code=code)

    return run


def test_tables_are_distributions_and_the_config_repeats_the_run(train, many_cpus):
    train("m", "-j", 1)
    assert np.allclose(table("m/theta.tsv").sum(axis=1), 1, rtol=0, atol=1e-5)
    assert np.allclose(table("m/phi.tsv").sum(axis=0), 1, rtol=0, atol=1e-5)
    assert table("m/topics.tsv").share.sum() == pytest.approx(1)
    assert np.isfinite(trace("m")).all(axis=None)
    lda("train", "-c", "m/config.yaml", "-o", "again", "-j", 5)
    assert results("m") == results("again")


def test_empty_documents_keep_their_rows_and_change_nothing(train):
    train("full")
    assert "2 empty documents" in train("gaps", text="\n" + TEXT.replace("\n", "\n \n", 1)).stderr
    theta = table("gaps/theta.tsv")
    assert results("full")[1] == results("gaps")[1]
    assert np.array_equal(theta.drop(["1", "3"]), table("full/theta.tsv"))
    prior_mean = lda_cli.load("gaps").infer([""])
    assert np.allclose(theta.loc[["1", "3"]], prior_mean)
    assert {"1", "3"}.isdisjoint(row["doc"] for row in lda_json("documents", "gaps", "--top", 500))


def test_a_row_depends_only_on_its_own_words(train, many_cpus):
    train()
    Path("m").rename("moved")
    lines = subjects(30, range(4), seed=5).splitlines()
    batch = lda("infer", "moved", write("batch.txt", "\n".join(lines)), "-j", 3).stdout.splitlines()
    alone = lda("infer", "moved", "-", stdin=" ".join(reversed(lines[17].split()))).stdout.splitlines()
    assert alone[1].split("\t")[1:] == batch[18].split("\t")[1:]
    assert np.allclose(table(io.StringIO("\n".join(batch))).sum(axis=1), 1)


def test_perplexity_ignores_repetition_and_token_order(train):
    train()
    text = subjects(30, range(4), seed=5)
    in_order = "".join(" ".join(sorted(line.split())) + "\n" for line in text.splitlines())
    scores = [
        lda_json("evaluate", "m", write("test.txt", held_out))["perplexity"] for held_out in (text, text * 2, in_order)
    ]
    assert np.allclose(scores, scores[0], rtol=1e-9) and 20 < scores[0] < 120
    assert len(lda_json("topics", "m", "--rank", "frex")) == manifest("m")["topics"]


def test_an_interrupted_run_ends_as_an_unbroken_one(train, monkeypatch):
    train("whole")
    step = Training.run

    def interrupted(self):
        for record in step(self):
            if self.iteration in (1, 23, 52):
                signal.raise_signal(signal.SIGTERM)
            yield record

    monkeypatch.setattr(Training, "run", interrupted)
    stops = 0
    while (result := train("m", code=(0, 143))).exit_code:
        stops += 1
    assert "Continuing from the checkpoint" in result.stderr
    assert stops == min(3, manifest("m")["iterations"])
    assert results("m") == results("whole") and trace("m").equals(trace("whole"))


def test_update_keeps_topic_numbers(train):
    train("m", "--update")
    before = manifest("m")["checksum"]
    assert "up to date" in train("m", "--update").stderr
    train(
        "m", "--update", text="novel words\n" + subjects(40, range(4), seed=9) + "".join(TEXT.splitlines(True)[:20:-1])
    )
    assert manifest("m")["parent"]["checksum"] == before
    assert max(manifest("m")["drift"]) < 0.1


@pytest.mark.parametrize(
    "options",
    [
        *(f"unigram {option}" for option in ("-k 5", "-n 5", "--alpha 1", "--exact")),
        *(f"plsa -k 2 {option}" for option in ("--alpha 1", "--beta auto", "--samples 2", "--burn-in 0")),
        *("mixture -k 2 --exact", "lda -k 2 --tolerance 0.1"),
    ],
)
def test_an_option_that_means_nothing_is_an_error(options):
    assert "means nothing" in lda("train", PLANTED / "corpus.txt", "--model", *options.split(), code=2).stderr


@pytest.mark.parametrize(("shots", "estimate"), [(1, 2 / 3), (100, 101 / 102)])
def test_the_shooter(shots, estimate):
    write("shots.ldac.vocab", "hit\nmiss\n")
    lda("train", write("shots.ldac", f"1 0:{shots}\n"), "--model", "unigram", "--beta", 1, "-o", "m")
    hit = lda_json("topics", "m", "--intervals")[0]
    assert hit["probability"] == pytest.approx(estimate)
    assert (hit["low"], hit["high"]) == pytest.approx(stats.beta(shots + 1, 1).interval(0.95))
    assert trace("m").log_likelihood.iloc[-1] == pytest.approx(special.betaln(shots + 1, 1))


@pytest.mark.parametrize("beta", [0.3, "auto"])
def test_lda_with_one_topic_is_the_unigram(beta):
    one, unigram = (lda_cli.train(PLANTED / "corpus.txt", 1, model=model, beta=beta) for model in ("lda", "unigram"))
    assert np.allclose(one.phi, unigram.phi, rtol=1e-4, atol=0)


def test_the_mixture_holds_up_on_long_documents():
    lines = subjects(24, range(3), length=10_000, per_document=1).splitlines()
    model = lda_cli.train(lines, 10, model="mixture", iterations=10)
    for theta in (model.theta, model.infer(lines)):
        assert np.allclose(theta.sum(1), 1)
        assert len(set(theta.argmax(1))) == len({(line[:2], k) for line, k in zip(lines, theta.argmax(1), strict=True)})


def test_plsa_matches_its_twin_and_never_falls():
    corpus = Request(PLANTED / "corpus.txt").read().corpus
    training = Training(corpus, Settings("plsa", 19, 40, tolerance=0, trace_every=1), Cluster(Team()))
    training.start()
    tokens, counts = corpus.sorted_whole(), np.zeros((corpus.n_documents, corpus.n_words))
    np.add.at(counts, (tokens.owners(), tokens.words), 1)
    theta, phi = (array[:, :19].astype(float) for array in (training.learner.theta, training.learner.phi))
    for record in training.run():
        theta *= (counts / (theta @ phi.T)) @ phi / counts.sum(1, keepdims=True)
        phi *= (counts / (theta @ phi.T)).T @ theta
        phi /= phi.sum(0)
        assert record.log_likelihood == pytest.approx((counts * np.log(theta @ phi.T)).sum(), rel=1e-5)
    assert (np.diff([record.log_likelihood for record in training.trace]) > 0).all()


def test_plsa_stops_on_its_tolerance():
    assert lda_cli.train(PLANTED / "corpus.txt", 5, model="plsa").manifest["iterations"] < 500


def test_generated_corpora_follow_their_truth():
    for output in ("a", "b"):
        lda(
            "generate",
            "-k",
            3,
            "--documents",
            2000,
            "--words",
            30,
            "--length",
            50,
            "--alpha",
            "0.5,1,2",
            "--beta",
            1,
            "-o",
            output,
        )
    documents = [line.split() for line in Path("a/corpus.txt").read_text().splitlines()]
    lengths, theta, phi = np.array(list(map(len, documents))), table("a/theta.tsv"), table("a/phi.tsv")
    assert Path("a/corpus.txt").read_bytes() == Path("b/corpus.txt").read_bytes()
    assert (len(lengths), lengths.mean(), lengths.var()) == pytest.approx((2000, 50, 50), rel=0.1)
    assert np.allclose(theta.mean(), np.array([0.5, 1, 2]) / 3.5, atol=0.02)
    seen = [sum(document.count(word) for document in documents) for word in phi.index]
    assert stats.chisquare(seen, phi.to_numpy() @ (lengths @ theta.to_numpy()), sum_check=False).pvalue > 0.001


def test_generating_from_a_model(planted_model):
    lda("generate", "--from", planted_model, "--documents", 400, "-o", "truth")
    lda("train", "truth/corpus.txt", "-k", 5, "-n", 200, "-o", "m")
    lda("compare", "truth", "m", "--max-drift", 0.02)
    assert "trained model" in lda("generate", "-o", "m", code=2).stderr
    assert "generated corpus" in lda("train", "truth/corpus.txt", "-k", 5, "-o", "truth", code=2).stderr


def test_evaluate_knows_the_training_corpus_in_any_order(train):
    train()
    backwards = "".join(TEXT.splitlines(True)[::-1])
    assert lda_json("evaluate", "m", write("same.txt", backwards))["training_corpus"]
    assert not lda_json("evaluate", "m", write("other.txt", subjects(400, range(4), seed=1)))["training_corpus"]
