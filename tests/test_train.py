"""`lda train` as a user meets it: options, configs, outputs and refusals."""

import gzip
import resource
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from helpers import PLANTED, ROOT, finish, lda, manifest, results, start, subjects, table, trace, write

import lda_cli
from lda_cli.runtime import machine

CORPUS = PLANTED / "corpus.txt"


def test_the_folder_holds_what_the_docs_promise():
    write("my.corpus.txt.gz", gzip.compress(CORPUS.read_bytes()))
    summary = lda("train", "my.corpus.txt.gz", "-k", 3, "-n", 25).stdout
    folder = Path("my.corpus-lda-k3")
    assert str(folder) in summary
    assert sorted(map(str, Path().iterdir())) == [str(folder), "my.corpus.txt.gz"]
    assert list(table(folder / "theta.tsv")) == list(table(folder / "phi.tsv")) == ["topic_0", "topic_1", "topic_2"]
    assert list(table(folder / "topics.tsv")) == ["share", "alpha", "coherence", "words", "stability"]
    assert list(table(folder / "trace.tsv")) == ["seconds", "log_likelihood", "per_token", "alpha_sum", "beta"]
    assert list(trace(folder).index) == [1, 10, 20, 25]
    assert table(folder / "documents.tsv").tokens.sum() == manifest(folder)["tokens"] == len(CORPUS.read_text().split())
    assert (folder / "model.json").stat().st_mtime_ns == max(path.stat().st_mtime_ns for path in folder.iterdir())


def test_stdin_gives_the_same_model_and_quiet_prints_nothing():
    assert lda("train", CORPUS, "-k", 3, "-n", 5, "-o", "a", "-q").output == ""
    assert finish(start("train", "-", "-k", 3, "-n", 5, "-q", stdin=-1), stdin=CORPUS.read_text()) == ("", "")
    assert results("a") == results("stdin-lda-k3")


def test_the_table_layouts_agree():
    for layout in ("tsv", "npy", "sparse"):
        lda("train", CORPUS, "-k", 4, "-n", 10, "--alpha", 0.01, "--tables", layout, "-o", layout)
    theta, listed = table("tsv/theta.tsv"), table("sparse/theta.sparse.tsv")
    assert np.allclose(np.load("npy/theta.npy"), theta)
    assert np.allclose(np.load("npy/phi.npy"), table("tsv/phi.tsv"))
    assert list(table("npy/words.tsv").index) == list(table("tsv/phi.tsv").index)
    assert len(listed) < theta.size
    assert np.allclose(listed.pivot(columns="topic", values="share").loc[theta.index].fillna(0), theta, atol=1e-3)


@pytest.mark.parametrize(
    "options",
    [
        *(f"--alpha {value}" for value in ("0", "-1", "nan", "inf", "0.1,0.2", "x", "1e-12")),
        *(f"--beta {value}" for value in ("0", "nan", "missing.txt")),
        *("-k 0", "-k 40000", "-j 0", "-n -1", "--seed -1", "--samples 0", "--trace-every 0", "--max-drift nan"),
        *("-n 10 --burn-in 10", "-n 5 --samples 6", "--encoding rot13", "--stem klingon", "--stopwords xx"),
    ],
)
def test_bad_options_exit_2_and_write_nothing(options):
    assert "Error" in lda("train", CORPUS, "-k", 3, *options.split(), code=2).stderr
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "corpus.txt: the corpus is empty"),
        (b"\n \n", "corpus.txt: the corpus is empty"),
        (b"a b\n", "3 topics are more than its 2 tokens"),
        (b"fine\nfor\xeat\n", "corpus.txt, line 2: byte 0xea is not utf-8 text. Name its encoding with --encoding"),
        ("a b c\n".encode("utf-16-le"), "line 1"),
        (gzip.compress(b"a b c\n" * 999, mtime=0)[:-9], "damaged or cut short"),
    ],
)
def test_bad_corpora_exit_3_with_the_cause(content, cause):
    assert cause in lda("train", write("corpus.txt", content), "-k", 3, code=3).stderr


def test_identical_one_word_documents_keep_finite_priors():
    model = lda_cli.train(["word"] * 50, 3, iterations=300)
    priors = np.array([*model.alpha, model.manifest["beta"]])
    assert (np.isfinite(priors) & (priors > 0)).all()


def test_tiny_beta_gives_proper_topics():
    model = lda_cli.train(CORPUS, 200, beta=1e-8, iterations=10)
    assert np.allclose(model.phi.sum(0), 1) and model.phi.min() > 0


def test_words_stay_whole_in_one_spelling_under_cron():
    words = ["किताब", "पानी", "x", "水", "5g", "covid19", "forêt", '"quoted', "NA"]
    write("corpus.txt", " ".join(words) + "\n" + unicodedata.normalize("NFD", "forêt\n"))
    cron = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    finish(start("train", "corpus.txt", "-k", 2, "-n", 2, "-o", "m", env=cron))
    assert sorted(table("m/phi.tsv").index) == sorted(words)
    assert "किताब" in finish(start("topics", "m", env=cron))[0]


def test_a_tiny_corpus_on_many_threads(many_cpus):
    for threads in (1, 8):
        lda("train", write("corpus.txt", "a b\nb c\nc a\n"), "-k", 2, "-n", 20, "-j", threads, "-o", f"j{threads}")
    assert results("j1") == results("j8")


def test_the_summary_gives_advice():
    write("corpus.txt", subjects(300, range(6)).replace("\n", " the of and to in a is that" * 8 + "\n"))
    short = lda("train", "corpus.txt", "-k", 6, "-n", 8, "--trace-every", 1, "--beta", 0.01)
    assert "--stopwords en" in short.stderr and "-n 200" in short.stdout
    assert "had levelled off" in lda("train", "corpus.txt", "-k", 6, "-n", 600, "--stopwords", "en").stdout


def test_a_model_beyond_memory_is_refused_with_the_estimate():
    write("corpus.txt", "\n".join(" ".join(f"w{line}x{i}" for i in range(100)) for line in range(1000)))

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    message = finish(start("train", "corpus.txt", "-k", 20_000, preexec_fn=cap), code=1)[1]
    assert "needs about 8.1 GB of memory" in message


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/job/task", {"job/memory.max": "900000000", "job/task/memory.max": "max", "job/cpu.max": "50000 100000"}),
        ("0::/job", {"job/memory.max": "max", "job/memory.high": "900000000", "job/cpu.max": "50000 100000"}),
        (
            "4:memory:/\n3:cpuacct,cpu:/",
            {
                "memory/memory.limit_in_bytes": "900000000",
                "cpu,cpuacct/cpu.cfs_quota_us": "100000",
                "cpu,cpuacct/cpu.cfs_period_us": "100000",
            },
        ),
        (
            "4:memory:/job\n3:cpu,cpuacct:/job",
            {
                "memory/memory.limit_in_bytes": "900000000",
                "cpu,cpuacct/job/cpu.cfs_quota_us": "100000",
                "cpu,cpuacct/job/cpu.cfs_period_us": "100000",
            },
        ),
    ],
)
def test_container_limits_are_honoured(monkeypatch, membership, files):
    for name, content in files.items():
        write(f"groups/{name}", content)
    monkeypatch.setattr(machine, "CGROUPS", Path("groups"))
    monkeypatch.setattr(machine, "MEMBERSHIP", write("membership", membership))
    assert machine.usable_cpus() == 1
    assert machine.usable_memory() < 9e8


def test_a_config_is_typed_relative_and_overridden():
    write("project/text.txt", "og fisk og hav\nfisk båt\n")
    write(
        "project/run.yaml",
        "corpus: text.txt\noutput: out\ntopics: 3\nbeta: 1e-2\nstopwords: no\nburn-in: 2\nalpha: [1, 2]\n",
    )
    lda("train", "-c", "project/run.yaml", "-k", 2, "-n", 5)
    saved = manifest("project/out")
    assert (saved["topics"], saved["beta"], saved["alpha"], saved["words"]) == (2, 0.01, [1, 2], 3)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("topcis: 3", "line 1: unknown key 'topcis' for lda train. Did you mean 'topics'?"),
        ("burn-in: 3\nburn_in: 4", "line 2: the key 'burn_in' is repeated"),
        ("topics: 2.7", "line 1: bad value for 'topics'"),
        ("topics: [1, 2]", "line 1: bad value for 'topics'"),
        ("exact: perhaps", "line 1: bad value for 'exact'"),
        ("- topics", "line 1: expected lines"),
        ("topics: 3\n\tseed: 1", "line 2: not valid YAML"),
    ],
)
def test_bad_configs_name_the_file_and_key(content, cause):
    assert f"run.yaml, {cause}" in lda("train", CORPUS, "-c", write("run.yaml", content), code=2).stderr


@pytest.mark.parametrize("config", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda path: path.name)
def test_the_example_configs_run(config):
    assert "Wrote m" in lda("train", "-c", config, "-n", 6, "-o", "m").stdout


def test_a_beta_file_as_people_save_it():
    write("corpus.txt", "hit miss miss other\n")
    lda(
        "train",
        "corpus.txt",
        "--model",
        "unigram",
        "--beta",
        write("b.csv", "\ufeffword;weight\r\nhit;2\r\n\r\nmiss;3\r\n"),
        "-o",
        "m",
    )
    assert table("m/phi.tsv").topic_0.to_dict() == pytest.approx(
        {"hit": 3 / 9.01, "miss": 5 / 9.01, "other": 1.01 / 9.01}
    )
    assert "line 2" in lda("train", "corpus.txt", "-k", 2, "--beta", write("b.csv", "hit;2\nmiss;0,5\n"), code=2).stderr


@pytest.mark.parametrize(("iterations", "converged"), [(12, False), (300, True)])
def test_the_verdict_ignores_the_trace_and_is_recorded(iterations, converged):
    verdicts = set()
    for every in (1, 7, 1000):
        summary = lda("train", CORPUS, "-k", 5, "-n", iterations, "--trace-every", every, "-o", "m").stdout
        assert manifest("m")["converged"] == converged == ("had levelled off." in summary)
        assert manifest("m")["verdict"] in summary
        verdicts.add(manifest("m")["verdict"])
    assert len(verdicts) == 1
