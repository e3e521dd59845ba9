"""The docs' commands run, and the docs and the commands agree."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import click
import pytest
from helpers import ENVIRONMENT, PLANTED, ROOT, SAMPLES, finish, lda, manifest, start

from lda_cli.cli import main

COMMANDS = {name: main.lda.get_command(None, name) for name in main.COMMANDS}
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)


def run(*command):
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("page", "made", "least_bytes"),
    [("tutorial.md", "speeches.html", 1e6), ("sorting.md", "sorted.xlsx", 5e5), ("comparing.md", "table.csv", 1000)],
)
def test_a_guide_runs_and_prints_what_it_shows(page, made, least_bytes):
    Path("sample_corpora").symlink_to(SAMPLES)
    output = run("bash", "-ec", "".join(blocks(page, "sh")))
    for shown in blocks(page, "text"):
        assert all(line in output for line in shown.splitlines() if line != "..."), output
    assert Path(made).stat().st_size > least_bytes


def test_the_python_examples_run():
    Path("sample_corpora").symlink_to(SAMPLES)
    exec("".join(blocks("python.md", "python")), {})
    assert manifest("saved")["documents"] == 3500


def test_the_makefile_runs_and_settles():
    Path("Makefile").write_text(blocks("automation.md", "make")[0])
    for name in ("corpus.txt", "new.txt"):
        shutil.copy(PLANTED / "corpus.txt", name)
    run("make", "K=5")
    run("make", "--question")
    first = manifest("model")["checksum"]
    os.utime("model/model.json", (0, 0))
    run("make", "K=5")
    run("make", "--question")
    assert manifest("model")["checksum"] == first
    with Path("corpus.txt").open("a") as corpus:
        corpus.write("w001 w002\n")
    run("make", "K=5")
    assert manifest("model")["parent"]["checksum"] == first


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_is_documented_and_its_examples_parse(name):
    command, manual = COMMANDS[name], (ROOT / "docs/commands.md").read_text()
    flags = [max(parameter.opts, key=len) for parameter in command.params if isinstance(parameter, click.Option)]
    assert [flag for flag in flags if not re.search(rf"{flag}\b(?!-)", manual)] == []
    examples = re.findall(rf"^\s*lda {name} (.*)", command.help, re.MULTILINE)
    assert examples
    for example in examples:
        command.make_context(name, example.split())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_pages_name_only_real_options_and_files(page):
    for name, rest in re.findall(rf"\blda ({'|'.join(COMMANDS)}) ([^`|\n#]*)", page.read_text()):
        known = {flag for parameter in COMMANDS[name].params for flag in parameter.opts}
        assert set(re.findall(r"(?<!\S)--?[a-z][a-z-]*", rest)) <= known | {"--help"}
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists()


def test_help_groups_the_commands_as_the_manual_does():
    manual = re.findall(
        r"^\| (\[`.*) \| (.*) \|$", (ROOT / "docs/commands.md").read_text().partition("##")[0], re.MULTILINE
    )
    sections = re.findall(r"^(\w.*):\n((?:  \w.*\n)+)", lda("--help").stdout, re.MULTILINE)
    shown = {job: re.findall(r"^  (\w+)", lines, re.MULTILINE) for job, lines in sections}
    assert shown == {job: re.findall(r"`(\w+)`", names) for names, job in manual} and len(shown) > 1


def test_a_command_imports_only_what_it_uses():
    def imported(*arguments):
        return finish(start(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}))[1]

    assert "numpy" not in imported("--help")
    for_tokens = imported("train", PLANTED / "corpus.txt", "-k", 5, "-n", 20)
    assert "numpy" in for_tokens
    assert re.findall(r" (scipy|regex|jinja2|tqdm|lda_cli\.variables|lda_cli\.report)\n", for_tokens) == []


def test_shell_completion():
    environment = {"_LDA_COMPLETE": "bash_complete", "COMP_WORDS": "lda train --mod", "COMP_CWORD": "2"}
    assert finish(start(env=environment))[0] == "plain,--model\n"
