"""Real ranks on this machine."""

import os
import pickle
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from helpers import ENVIRONMENT, SAMPLES, finish, guided_corpus, lda, results, start, trace, wait_for, write

from lda_cli.runtime.cluster import Cluster

MPIEXEC = shutil.which("mpiexec", path=ENVIRONMENT["PATH"])
pytestmark = pytest.mark.skipif(not MPIEXEC, reason="needs mpiexec")
TRAIN = "train", SAMPLES / "sotu.tsv"
LOOPBACK = {"FI_PROVIDER": "tcp", "FI_TCP_IFACE": "lo", "UCX_TLS": "self,sm"}


def ranks(n, *arguments):
    return start(
        *arguments, "--mpi", launcher=[MPIEXEC, "-hosts", "127.0.0.1", "-n", n], env=LOOPBACK, stdin=subprocess.DEVNULL
    )


def children(pid):
    return [int(child) for child in subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout.split()]


@pytest.mark.parametrize(("topics", "n"), [(20, 2), (300, 3)])
def test_ranks_give_the_bytes_of_one_process(topics, n):
    options = "-k", topics, "-n", 12 if n == 2 else 3, "--starts", 5 if n == 2 else 2, "-j", 2
    lda(*TRAIN, *options, "-o", "one")
    assert finish(ranks(n, *TRAIN, *options, "-o", "many"))[0].count("Wrote") == 1
    assert results("one") == results("many") and trace("one").equals(trace("many"))
    assert Path("one/topics.tsv").read_bytes() == Path("many/topics.tsv").read_bytes()


def test_ranks_agree_under_seeds_labels_and_covariates():
    command = "train", *guided_corpus(), "-n", 12, "--starts", 3
    lda(*command, "-o", "one")
    finish(ranks(3, *command, "-o", "many"))
    assert results("one") == results("many") and trace("one").equals(trace("many"))


def test_more_ranks_than_documents():
    command = "train", write("corpus.txt", "a b c d\n"), "-k", 2, "-n", 3, "--starts", 3
    lda(*command, "-o", "one")
    finish(ranks(2, *command, "-o", "many"))
    assert results("one") == results("many")


def test_a_dead_rank_loses_nothing_and_another_number_of_ranks_resumes():
    command = *TRAIN, "-k", 10, "-n", 120, "--starts", 2, "--burn-in", 5, "-v", "--checkpoint-every", 0
    lda(*TRAIN, "-k", 10, "-n", 120, "--starts", 2, "--burn-in", 5, "-o", "whole")
    lda(*TRAIN, "-k", 2, "-n", 1, "-o", "m")
    old = results("m")
    job = ranks(2, *command, "-o", "m")
    wait_for(job, "Iteration 20:")
    os.kill(children(children(job.pid)[0])[-1], signal.SIGKILL)
    job.communicate(timeout=30)
    assert job.returncode != 0 and results("m") == old
    alone = start(*command, "-o", "m")
    wait_for(alone, "Continuing")
    wait_for(alone, "Iteration 60:")
    alone.terminate()
    finish(alone, 143)
    job = ranks(2, *command, "-o", "m")
    wait_for(job, "Iteration 90:")
    job.terminate()
    assert "Saved a checkpoint" in job.stderr.read()
    job.communicate(timeout=30)
    assert "Continuing" in finish(ranks(2, *command[:-2], "-o", "m"))[1]
    assert results("m") == results("whole") and not Path(".m.work").exists()


def test_bad_input_gives_one_message_and_its_code():
    assert finish(ranks(2, "train", "missing.txt", "-k", 2), code=3)[1].count("Error") == 1


def test_a_world_of_one_process_warns():
    assert "only this process" in finish(ranks(1, *TRAIN, "-k", 2, "-n", 1))[1]


def test_the_sample_of_the_short_chains_is_not_scattered(monkeypatch):
    scattered, start_workers = [], Cluster.start
    monkeypatch.setattr(
        Cluster, "start", lambda self, make, given: scattered.append(given) or start_workers(self, make, given)
    )
    lda(*TRAIN, "-k", 2, "-n", 1, "--starts", 2, "-o", "m")
    assert scattered and b"Reserve" not in pickle.dumps(list(map(list, scattered)))
