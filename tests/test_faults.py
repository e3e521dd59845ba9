"""Real processes, killed, starved and overlapped. No fault may lose a model or a user's file."""

import contextlib
import itertools
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ENVIRONMENT, PLANTED, SAMPLES, finish, lda, results, start, trace, wait_for, write

from lda_cli.model import Model
from lda_cli.store.folder import Folder

QUICK = "train", PLANTED / "corpus.txt", "-k", 3, "-n", 4
SLOW = "train", SAMPLES / "sotu.tsv", "-k", 20, "-n", 300, "--starts", 2, "-v"
MINE = {"notes.txt": b"mine", "plots/a.png": b"picture"}


def snapshot(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def verified_phi(folder):
    opened = Folder(folder)
    opened.verify()
    return Model.open(opened).phi.tobytes()


@pytest.fixture
def versions():
    """An old model with the user's files in it, and the phi of it and of its successor."""
    lda(*QUICK, "-o", "new", "--seed", 1)
    lda(*QUICK, "-o", "old")
    for name, content in MINE.items():
        write(f"old/{name}", content)
    return verified_phi("old"), verified_phi("new")


@pytest.fixture
def stack():
    with contextlib.ExitStack() as stack:
        yield stack


@contextlib.contextmanager
def injector(*arguments):
    """A function that runs the command with a fault at some step, and returns its exit code and what it said."""
    command = list(map(str, [sys.executable, Path(__file__).with_name("inject.py"), *arguments]))
    environment = {**ENVIRONMENT, "OPENBLAS_NUM_THREADS": "1"}  # no threads, so that it can fork
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes, text=True, env=environment) as forks:

        def run(step):
            print(step, file=forks.stdin, flush=True)
            return json.loads(forks.stdout.readline())

        yield run


@pytest.mark.parametrize(
    ("fault", "method"), [("kill", "swap"), ("full", "swap"), ("kill", "rename"), ("kill", "copy"), ("full", "copy")]
)
def test_a_fault_at_every_step_leaves_a_whole_model(versions, fault, method, record_property, stack):
    seen = set()
    arguments = *QUICK, "-o", "run/m", "--seed", 1
    run = stack.enter_context(injector(fault, method, *arguments))
    for step in itertools.count(1):
        shutil.rmtree("run", ignore_errors=True)
        shutil.copytree("old", "run/m")
        code, said = run(step)
        if "struck" not in said:
            assert code == 0, said
            break
        assert "Traceback" not in said
        seen.add(phi := verified_phi("run/m"))
        assert code != 0 or phi == versions[1]
        assert method != "swap" or MINE.items() <= snapshot("run/m").items()
        lda(*arguments)
        assert verified_phi("run/m") == versions[1]
        assert snapshot("run/m").keys() == snapshot("old").keys() and MINE.items() <= snapshot("run/m").items()
        assert [path.name for path in Path("run").iterdir()] == ["m"]
    assert seen == set(versions) and len(seen) == 2
    record_property("faults", step - 1)


@pytest.mark.parametrize("limit", [100, 20_000])
def test_a_write_that_fails(versions, limit):
    before = snapshot("old")
    process = start(
        *QUICK, "-o", "old", "--seed", 1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    )
    assert "File too large" in finish(process, code=1)[1]
    assert snapshot("old") == before


def test_readers_see_one_version_during_retrains(versions):
    retrain = f"lda_cli.train({str(QUICK[1])!r}, 3, iterations=4, seed=run % 2, output='old')"
    script = f"import lda_cli\nfor run in range(40): {retrain}"
    with subprocess.Popen([sys.executable, "-c", script]) as writer:
        seen = set()
        while writer.poll() is None:
            seen.add(verified_phi("old"))
    assert writer.returncode == 0 and seen == set(versions)


def test_signals_and_kills_resume_to_the_same_bytes():
    lda(*SLOW, "-o", "whole")
    for number, code, at in ((signal.SIGINT, 130, 20), (signal.SIGKILL, -9, 100), (signal.SIGTERM, 143, 180)):
        process = start(*SLOW, "-o", "m", "--checkpoint-every", 0.02, "-j", 1 + at % 3)
        wait_for(process, f"Iteration {at}:")
        process.send_signal(number)
        finish(process, code)
        assert not Path("m").exists()
    assert "Continuing" in finish(start(*SLOW, "-o", "m"))[1]
    assert results("m") == results("whole") and trace("m").equals(trace("whole"))
    assert not Path(".m.work").exists()


@pytest.mark.parametrize("change", ["settings", "corpus", "damage"])
def test_a_checkpoint_that_does_not_belong_is_never_used(change):
    command = "train", write("corpus.txt", QUICK[1].read_bytes() * 4), "-k", 3, "-n", 200, "--starts", 1, "-v"
    process = start(*command, "-o", "m")
    wait_for(process, "Iteration 10:")
    process.terminate()
    finish(process, 143)
    command += ("--alpha", 1) if change == "settings" else ()
    if change == "corpus":
        write("corpus.txt", b"w000 " + Path("corpus.txt").read_bytes())
    if change == "damage":
        data = bytearray(Path(".m.work/checkpoint.npz").read_bytes())
        data[len(data) // 2] ^= 1
        write(".m.work/checkpoint.npz", bytes(data))
    assert "starts afresh" in lda(*command, "-o", "m").stderr
    lda(*command, "-o", "whole")
    assert results("m") == results("whole")


def test_a_second_run_exits_75_and_a_dead_one_holds_nothing():
    first = start(*SLOW, "-n", 10**6, "-o", "m")
    wait_for(first, "Iteration 1:")
    Path("link").symlink_to("m")
    for name in ("m", "./m/", "link"):
        assert "another run" in lda(*QUICK, "-o", name, code=75).stderr
    first.kill()
    finish(first, -9)
    lda(*QUICK, "-o", "m")


def test_many_runs_at_once_leave_one_whole_model(versions):
    runs = [start(*QUICK, "-o", "old", "--seed", seed % 2) for seed in range(6)]
    for run in runs:
        finish(run, (0, 75))
    assert verified_phi("old") in versions and MINE.items() <= snapshot("old").items()


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_closed_stream_loses_nothing(stream):
    reader, writer = os.pipe()
    os.close(reader)
    for arguments in ([*QUICK, "-o", "m"], ["infer", "m", QUICK[1]], ["topics", "m"]):
        process = start(*arguments, **{stream: writer})
        assert "Error" not in (process.communicate()[1] or "") and process.returncode == 0
    gated = start("infer", "m", write("new.txt", "unknown\n" * 200_000), "--max-unknown", 0.1, **{stream: writer})
    gated.communicate()
    assert gated.returncode == 4
    os.close(writer)
    assert verified_phi("m")


def test_a_killed_command_leaves_its_old_output(planted_model):
    write("out.tsv", "yesterday")
    with start("infer", planted_model, "-", "-o", "out.tsv", stdin=subprocess.PIPE) as process:
        process.stdin.write(QUICK[1].read_text() * 40)
        process.stdin.flush()  # more than a pipe holds, so the command is now reading, with its output open
        process.kill()
    assert Path("out.tsv").read_text() == "yesterday"
    lda("infer", planted_model, QUICK[1], "-o", "out.tsv")
    assert [path.name for path in Path().iterdir()] == ["out.tsv"]


@pytest.fixture(scope="module")
def mock_library(tmp_path_factory):
    library = tmp_path_factory.mktemp("mock") / "mock_fs.so"
    subprocess.run(
        ["cc", "-w", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("mock_fs.c"), "-ldl"], check=True
    )
    return library


@pytest.mark.skipif(sys.platform != "linux", reason="needs LD_PRELOAD")
@pytest.mark.parametrize("system", ["nfs", "exdev", "noflock", "nolck", "dirsync"])
def test_a_retrain_works_on_other_file_systems(versions, mock_library, system):
    mocked = {"MOCK": system, "LD_PRELOAD": str(mock_library)}
    finish(start(*QUICK, "-o", "old", "--seed", 1, "--update", "--max-drift", 1, env=mocked))
    assert verified_phi("old") != versions[0] and MINE.items() <= snapshot("old").items()
    assert not Path(".old.work").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="needs LD_PRELOAD")
def test_on_nfs_a_reader_does_not_fail_a_retrain(versions, mock_library):
    script = f"import lda_cli; old = lda_cli.load('old'); lda_cli.train({str(QUICK[1])!r}, 3, iterations=4, seed=1, output='old'); old.theta"  # noqa: E501
    subprocess.run(
        [sys.executable, "-c", script], env={**ENVIRONMENT, "MOCK": "nfs", "LD_PRELOAD": str(mock_library)}, check=True
    )
    assert verified_phi("old") == versions[1]
    lda(*QUICK, "-o", "old")
    assert not Path(".old.work").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="needs LD_PRELOAD")
def test_without_locks_a_second_run_still_exits_75(mock_library):
    mocked = {"MOCK": "noflock", "LD_PRELOAD": str(mock_library)}
    first = start(*SLOW, "-n", 10**6, "-o", "m", env=mocked)
    wait_for(first, "Iteration 1:")
    assert "another run" in finish(start(*QUICK, "-o", "m", env=mocked), 75)[1]
    first.kill()
    finish(first, -9)
    finish(start(*QUICK, "-o", "m", env=mocked))


def test_a_closed_stdin_is_named():
    assert "stdin: it is closed" in finish(start("train", "-", "-k", 2, preexec_fn=lambda: os.close(0)), 3)[1]


@pytest.mark.parametrize("module", ["click", "numpy._core._multiarray_umath", "lda_cli._native", "xopen"])
def test_ctrl_c_during_start_up_gives_no_traceback(module):
    process = start(*SLOW, "-n", 10**6, "-o", "m", env={"PYTHONVERBOSE": "1"})
    wait_for(process, module.rpartition(".")[2] + ("/__init__" if "multiarray" not in module else ""))
    process.send_signal(signal.SIGINT)
    finish(process, (130, -signal.SIGINT))
