"""What may be replaced, and what loading refuses."""

import hashlib
import io
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import PLANTED, lda, manifest, write
from hypothesis import given
from hypothesis import strategies as st

from lda_cli.store.folder import OPTIONAL_FILES, seal

QUICK = "train", PLANTED / "corpus.txt", "-k", 3, "-n", 4


def test_what_is_not_ours_is_left_alone():
    write("data/model.json", '{"format": 1, "files": {}}')
    assert "holds no model" in lda(*QUICK, "-o", "data", code=2).stderr
    lda(*QUICK, "-o", "data/model.json", code=2)
    lda(*QUICK, "-o", ".", code=2)
    lda(*QUICK, "-o", "m")
    lda("train", "m/topics.tsv", "--text-column", "words", "-k", 2, "-o", "m", code=2)
    write("m/theta.npy", "mine")
    lda(*QUICK, "-o", "m", "--tables", "npy", code=2)
    lda(*QUICK, "-o", "m")
    assert Path("m/theta.npy").read_text() == "mine"


def test_an_output_that_cannot_be_written_shows_before_the_corpus_is_read():
    write("file", "")
    assert "file/m: cannot write here" in lda("train", "no-such-corpus", "-k", 2, "-o", "file/m", code=1).stderr


def test_a_retrain_keeps_permissions_links_and_open_logs():
    lda(*QUICK, "-o", "m")
    Path("m").chmod(0o700)
    Path("link").symlink_to("m")
    with Path("m/cron.log").open("a") as log:
        lda(*QUICK, "-o", "link", "--tables", "npy")
        log.write("later")
    assert Path("link").is_symlink() and Path("m").stat().st_mode & 0o777 == 0o700
    assert Path("m/cron.log").read_text() == "later" and not Path("m/theta.tsv").exists()


def test_any_truncated_or_missing_file_is_named(planted_model):
    for name in {*manifest(planted_model)["files"], "model.json"} - {"config.yaml"}:
        shutil.copytree(planted_model, "m", dirs_exist_ok=True)
        os.truncate(f"m/{name}", 20)
        assert name in lda("topics", "m", code=3).stderr
        Path("m", name).unlink()
        assert name in OPTIONAL_FILES or name in lda("topics", "m", code=3).stderr


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("model.json", b'"format": 3', b'"format": 4', "Upgrade"),
        ("model.json", b'"topics": 5', b'"topics": 6', "checksum"),
        ("state.text.json", b"w0", b"x0", "checksum"),
    ],
)
def test_edits_are_refused_and_a_retrain_mends_them(planted_model, name, old, new, cause):
    shutil.copytree(planted_model, "m")
    write(f"m/{name}", Path("m", name).read_bytes().replace(old, new, 1))
    message = lda("infer", "m", PLANTED / "corpus.txt", code=3).stderr
    assert name in message and cause in message
    lda(*QUICK, "-o", "m")
    lda("topics", "m")


FORGERIES = [
    lambda array: array[: len(array) // 2] if array.ndim else array[None][:0],
    lambda array: np.full_like(array, 30_000 if array.itemsize > 1 else 255),
    lambda array: np.full(array.shape, -5).astype(array.dtype),
    lambda array: np.full(array.shape, np.nan, array.dtype if array.dtype.kind == "f" else float),
    lambda array: np.flip(array),
    np.zeros_like,
    lambda array: array.astype(str),
    lambda array: array[None],
]


@given(st.sampled_from(["topics", "documents", "tokens"]), st.integers(0, 5), st.sampled_from(FORGERIES))
def test_forged_arrays_with_valid_checksums_never_reach_a_kernel(planted_model, part, member, forge):
    shutil.copytree(planted_model, "m", dirs_exist_ok=True)
    name, forged, edited = f"state.{part}.npz", io.BytesIO(), manifest("m")
    with np.load(f"m/{name}") as archive:
        arrays = dict(archive)
    key = list(arrays)[member % len(arrays)]
    np.savez(forged, **{**arrays, key: forge(arrays[key])})
    write(f"m/{name}", forged.getvalue())
    edited["files"][name] = {"bytes": forged.tell(), "sha256": hashlib.sha256(forged.getvalue()).hexdigest()}
    write("m/model.json", json.dumps({**edited, "checksum": seal(edited)}))
    commands = [
        ("infer", "m", PLANTED / "corpus.txt"),
        ("documents", "m"),
        ("export", "m", "--to", "mallet-state", "-o", "state.gz"),
        ("train", PLANTED / "corpus.txt", "--init-from", "m", "-n", 1, "-o", "next"),
    ]
    for command in commands:
        result = lda(*command, code=(0, 3))
        assert result.exit_code == 0 or name in result.stderr


def test_each_file_keeps_its_permissions():
    lda(*QUICK, "-o", "m")
    Path("m/documents.tsv").chmod(0o600)
    Path("m/phi.tsv").chmod(0o664)
    before = {path.name: path.stat().st_mode for path in [Path("m"), *Path("m").iterdir()]}
    lda(*QUICK, "-o", "m", "--tables", "sparse")
    after = {path.name: path.stat().st_mode for path in [Path("m"), *Path("m").iterdir()]}
    assert after.pop("theta.sparse.tsv") == before["documents.tsv"]
    assert after.items() <= before.items()


@pytest.mark.parametrize("link", [".m.work", ".m.work/lock"])
def test_a_dangling_link_in_the_way_is_named(link):
    Path(link).parent.mkdir(exist_ok=True)
    Path(link).symlink_to("nowhere/at/all")
    assert link in lda(*QUICK, "-o", "m", code=1).stderr
