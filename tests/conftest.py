import os
import shutil
import tempfile

import pytest
from helpers import PLANTED, SAMPLES, lda
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", tempfile.gettempdir())  # `lda train` points it beside its output


@pytest.fixture(autouse=True)
def skip_fsync(monkeypatch):
    """Only a power cut could show whether a file was synced. Commands in processes of their own still sync."""
    monkeypatch.setattr(os, "fsync", lambda _: None)


@pytest.fixture
def many_cpus(monkeypatch):
    """Lets -j 7 really start seven threads."""
    monkeypatch.setattr("lda_cli.runtime.machine.usable_cpus", lambda: 16)


def trained(tmp_path_factory, name, *arguments):
    folder, scratch = tmp_path_factory.mktemp(name) / "model", tempfile.gettempdir()
    lda("train", *arguments, "-o", folder)
    tempfile.tempdir = scratch
    return folder


@pytest.fixture(scope="session")
def planted_model(tmp_path_factory):
    return trained(tmp_path_factory, "planted", PLANTED / "corpus.txt", "-k", 5, "-n", 200)


@pytest.fixture(scope="session")
def speeches(tmp_path_factory):
    """A model of real prose, with phrases."""
    cleaning = "--tokenize", "--stopwords", "en", "--min-df", 5, "--phrases"
    return trained(tmp_path_factory, "speeches", SAMPLES / "sotu-raw.csv.xz", *cleaning, "-k", 20, "-n", 80)


@pytest.fixture(scope="session")
def speeches_page(speeches):
    page = speeches.with_name("page.html")
    lda("report", speeches, "--by", "date:decade", "--show", "president", "--on", "party", "-o", page)
    return page


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        offline = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
