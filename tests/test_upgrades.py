"""What an earlier release wrote opens whole and goes on. The files in format_*/ are never regenerated."""

import gzip
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from helpers import PLANTED, lda, lda_json, manifest, results, table, write

import lda_cli
from lda_cli import settings
from lda_cli.models.training import Training
from lda_cli.run import request
from lda_cli.run.warm_start import open_origin

FORMAT_1 = Path(__file__).parent / "format_1"
FORMAT_2 = Path(__file__).parent / "format_2"
CORPUS = (FORMAT_1 / "corpus.txt").read_bytes()
PROSE = (FORMAT_2 / "prose.txt").read_bytes()
# For each checkpoint: the options of its run, and the iteration at which that was to end.
CHECKPOINTS = {
    "checkpoint.npz": (["-c", FORMAT_1 / "model/config.yaml"], 20),
    "checkpoint.mixture.npz": (["-", "--model", "mixture", "-k", 3], 100),
    "checkpoint.plsa.npz": (["-", "--model", "plsa", "-k", 3], None),
    "checkpoint.warm.npz": (["-", "--init-from", FORMAT_1 / "model", "--tokenize", "--stopwords", "en"], 120),
}


def test_a_model_of_format_1_opens_whole():
    model = lda_cli.load(FORMAT_1 / "model")
    assert np.allclose(model.phi, table(FORMAT_1 / "model/phi.tsv"))
    assert np.allclose(model.theta, table(FORMAT_1 / "model/theta.tsv"))
    assert model.infer(["S0W1, s0w2."]).max() > 0.8
    assert model.manifest["converged"] == model.manifest["verdict"].endswith("levelled off.")


def test_it_exports_with_no_corpus_and_saving_it_again_drops_its_text():
    lda("export", FORMAT_1 / "model", "--to", "mallet-state", "-o", "old.gz")
    lines = gzip.decompress(Path("old.gz").read_bytes()).splitlines()
    assert [line.split()[4] for line in lines[3:]] == CORPUS.split()
    lda_cli.load(FORMAT_1 / "model").save("m")
    assert results("m") == results(FORMAT_1 / "model")
    assert "--corpus" in lda("export", "m", "--to", "mallet-state", "-o", "new.gz", code=2).stderr
    lda("export", "m", "--to", "mallet-state", "-o", "new.gz", "--corpus", FORMAT_1 / "corpus.txt")
    assert gzip.decompress(Path("new.gz").read_bytes()).splitlines() == lines


@pytest.mark.parametrize("new_option", [False, True])
def test_neither_an_upgrade_nor_a_new_option_is_a_change(monkeypatch, new_option):
    if new_option:

        class Wider(settings.Settings):
            flavour: str = settings.option(settings.kinds.Text(), "", default="plain")

        monkeypatch.setattr(request, "Settings", Wider)
    shutil.copytree(FORMAT_1 / "model", "m")
    typed = ["-", "-k", 3, "-n", 20, "--tokenize", "--stopwords", "en"]
    for options in (["-c", "m/config.yaml"], typed, [*typed, "--starts", 1]):
        assert "up to date" in lda("train", *options, "--update", "-o", "m", stdin=CORPUS).stderr


@pytest.mark.parametrize("name", CHECKPOINTS)
def test_a_checkpoint_of_format_1_restores_whole_and_continues(name, monkeypatch):
    options, last = CHECKPOINTS[name]
    write(".m.work/checkpoint.npz", (FORMAT_1 / name).read_bytes())
    with np.load(FORMAT_1 / name) as saved:
        iteration, trace = saved["loop/0/0"][0], saved["loop/0/1"]
    restore, restored = Training.restore, []
    monkeypatch.setattr(Training, "restore", lambda *both: restore(*both) or restored.append(both[0].learner.score()))
    monkeypatch.setattr("lda_cli.models.lda.schedule.WARM_SWEEPS", 77)  # a later release's defaults
    monkeypatch.setattr("lda_cli.models.mixture.SWEEPS", 77)
    assert f"at iteration {iteration:.0f}." in lda("train", *options, "-o", "m", stdin=CORPUS).stderr
    assert np.allclose(table("m/trace.tsv").reset_index()[: len(trace)], trace, atol=1e-6)
    if trace[-1, 0] == iteration:  # the restored counts and priors give the very likelihood that was traced
        assert restored[0].log_likelihood == pytest.approx(trace[-1, 2], rel=1e-12)
    assert restored[0].log_likelihood >= 1.01 * trace[-1, 2]
    assert manifest("m")["iterations"] == last or last is None
    assert min(row["cosine"] for row in lda_json("compare", FORMAT_1 / "model", "m")) > 0.99
    if name == "checkpoint.warm.npz":  # none of the parent's counts are left
        topics = lda_cli.load("m").topics
        assert topics.counts.sum() == topics.samples * manifest("m")["tokens"]


def test_a_checkpoint_keeps_its_plan_when_the_defaults_change(monkeypatch):
    command = "train", PLANTED / "corpus.txt", "-k", 3, "--model", "mixture", "-o"
    lda(*command, "whole")
    with monkeypatch.context() as patch:
        run = Training.run
        patch.setattr(Training, "run", lambda self: (signal.raise_signal(signal.SIGTERM) or row for row in run(self)))
        lda(*command, "m", code=143)
    monkeypatch.setattr("lda_cli.models.mixture.SWEEPS", 50)
    assert "Continuing" in lda(*command, "m").stderr
    assert results("m") == results("whole")


def test_a_model_of_format_1_cleans_new_text_as_its_release_did():
    text = write("new.txt", "<s0w1> @s0w2 http://s0w3.org/s0w4 the")
    assert lda_json("infer", FORMAT_1 / "model", text, "--counts")[0]["known"] == 4
    lda_cli.load(FORMAT_1 / "model").save("saved")
    assert lda_json("infer", "saved", text, "--counts")[0]["known"] == 4
    lda("train", FORMAT_1 / "corpus.txt", "--init-from", "saved", "-n", 2, "-o", "new")
    assert lda_json("infer", "new", text, "--counts")[0]["known"] == 0


def test_a_checkpoint_of_format_1_reads_by_its_own_rules_only_if_it_is_of_this_run():
    for seed, rules in ((0, 1), (5, 2)):
        write(".m.work/checkpoint.npz", (FORMAT_1 / "checkpoint.mixture.npz").read_bytes())
        lda("train", FORMAT_1 / "corpus.txt", "--model", "mixture", "-k", 3, "--seed", seed, "-o", "m")
        assert lda_cli.load("m").recipe.rules == rules


def test_a_model_of_format_2_opens_whole_and_infers_as_it_did():
    model = lda_cli.load(FORMAT_2 / "model")
    assert np.allclose(model.phi, table(FORMAT_2 / "model/phi.tsv"))
    assert np.allclose(model.theta, table(FORMAT_2 / "model/theta.tsv"))
    assert np.allclose(model.infer(FORMAT_2 / "posts.csv"), table(FORMAT_2 / "inferred.tsv"))
    assert model.names == ["common", *(f"about {subject}" for subject in range(4)), "free", "-"]
    assert model.record.seeded == {"common": ["s4w1"]} and list(model.naming.first_seen) != []
    assert np.allclose(model.history.stability, table(FORMAT_2 / "model/topics.tsv").stability)


@pytest.mark.parametrize(("name", "position"), [("starts", "of 6 starts"), ("chain", "at iteration 20")])
def test_a_checkpoint_of_format_2_continues(name, position):
    write(".m.work/checkpoint.npz", (FORMAT_2 / f"checkpoint.{name}.npz").read_bytes())
    result = lda("train", "-", "-c", FORMAT_2 / "config.yaml", "-o", "m", stdin=(FORMAT_2 / "posts.csv").read_bytes())
    assert position in result.stderr and manifest("m")["iterations"] == 30
    guided = lda_json("compare", FORMAT_2 / "model", "m")[1:5]
    assert all(row["old"] == row["new"] and row["cosine"] > 0.95 for row in guided)


@pytest.mark.parametrize(
    "options", [(), ("-k", 2, "-n", 30, "--starts", 1, "--tables", "npy"), ("-c", "m/config.yaml")]
)
def test_update_leaves_an_unchanged_prose_model_of_format_2_alone(options):
    shutil.copytree(FORMAT_2 / "prose-model", "m")
    assert "up to date" in lda("train", "-", *options, "--update", "-o", "m", stdin=PROSE).stderr


def test_a_prose_model_of_format_2_keeps_its_cleaning_until_that_is_switched_off():
    shutil.copytree(FORMAT_2 / "prose-model", "m")
    command = "train", write("a.txt", PROSE + b"He said fruita."), "--update", "-o", "m"
    lda(*command)
    assert manifest("m")["parent"] and lda_cli.load("m").recipe.even == ["said"]
    lda(*command, "--no-drop-even")
    assert lda_cli.load("m").vocabulary[0] == "said"


@pytest.mark.parametrize(("seed", "continues"), [(0, True), (1, False)])
def test_a_prose_checkpoint_of_format_2_continues_with_the_cleaning_of_its_release(seed, continues):
    write(".m.work/checkpoint.npz", (FORMAT_2 / "checkpoint.prose.npz").read_bytes())
    result = lda("train", FORMAT_2 / "prose.txt", "-k", 2, "-n", 30, "--starts", 1, "--seed", seed, "-o", "m")
    assert ("at iteration 10" in result.stderr) == continues == ("said" not in lda_cli.load("m").vocabulary)


def test_a_warm_start_does_not_inherit_the_plain_cosine_that_format_2_called_stability():
    lda_cli.load(FORMAT_2 / "model").save("saved")
    assert open_origin(Path("saved")).stability is None
    lda("train", PLANTED / "corpus.txt", "-k", 2, "-n", 20, "-o", "new")
    assert open_origin(Path("new")).stability is not None
