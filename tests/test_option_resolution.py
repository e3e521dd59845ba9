"""Each option has the value that was given, else the updated model's, else its default, whatever the others are."""

import functools
import itertools
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from helpers import SAMPLES, lda, lda_json, manifest, results, subjects, write

import lda_cli
from lda_cli.corpus import prose
from lda_cli.run.request import Request
from lda_cli.run.resolution import EarlierModel, resolve_options
from lda_cli.settings import TRAINING_GROUPS, Cleaning
from lda_cli.settings.kinds import OFF, format_options

# A value other than the default for every option that determines a model of a table.
OPTIONS = {
    "topics": 5,
    "iterations": 4,
    "starts": 2,
    "burn_in": 1,
    "samples": 2,
    "alpha": 0.5,
    "beta": 0.25,
    "seed_words": "seeds.yaml",
    "label_column": "side",
    "covariates": "side",
    "exact": True,
    "seed": 7,
    "trace_every": 3,
    "tables": "npy",
    "keep_columns": "all",
    "input_format": "csv",
    "encoding": "latin-1",
    "text_column": "body",
    "id_column": "key",
    "metadata": "more.csv",
    "tokenize": True,
    "stopwords": "stop.txt",
    "drop_words": "congress",
    "stem": "en",
    "phrases": True,
    "min_df": 3,
    "max_df": 0.5,
    "max_words": 100,
    "drop_even": True,
    "chunk": 30,
}
# These need another model type, corpus format or option, and are tested one at a time.
DEPENDENT_OPTIONS = {"model", "tolerance", "date_order", "vocabulary", "first_id", "sheet"}
CLEANING_OPTIONS = list(Cleaning.declared())
BASE_OPTIONS = {"topics": 4, "iterations": 3}
PAIRS = [pair for pair in itertools.combinations(OPTIONS, 2) if pair != ("alpha", "covariates")]


def write_inputs(directory):
    """Write 70 passages of prose, in which the columns `text` and `body` differ, and the side files of OPTIONS."""
    texts = pd.read_csv(SAMPLES / "sotu-raw.csv.xz", nrows=140).text.str.encode("ascii", "ignore").str.decode("ascii")
    ids = [f"d{row}" for row in range(70)]
    columns = {"id": ids, "key": ids, "side": ["a", "b"] * 35, "text": texts[:70].values, "body": texts[70:].values}
    pd.DataFrame(columns).to_csv(directory / "a.csv", index=False)
    pd.DataFrame({"id": ids, "year": range(70)}).to_csv(directory / "more.csv", index=False)
    write(directory / "seeds.yaml", "law: [law*]")
    write(directory / "stop.txt", "states\ngreat")


@pytest.fixture
def corpus(tmp_path):
    write_inputs(tmp_path)
    return Path("a.csv")


@pytest.fixture(scope="module")
def single_option_models(tmp_path_factory):
    """The directory of the inputs, and for each option a model that was trained with that one alone."""
    directory = tmp_path_factory.mktemp("options")
    write_inputs(directory)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(directory)
        return directory, {name: lda_cli.train("a.csv", **BASE_OPTIONS | {name: OPTIONS[name]}) for name in OPTIONS}


def get_expected_settings(*names):
    """Return the settings that differ from a default run's when only the named options are given."""
    expected = {name: OPTIONS[name] for name in names}
    expected |= {name: str(Path(OPTIONS[name]).resolve()) for name in names if name in ("seed_words", "metadata")}
    lists = {"stopwords": ["en", str(Path("stop.txt").resolve())], "drop_words": ["congress"]}
    prose_defaults = {"tokenize": True, "stopwords": ["en"], "min_df": 2, "phrases": False, "drop_even": False}
    return prose_defaults | BASE_OPTIONS | expected | {name: lists[name] for name in names if name in lists}


def assert_settings(settings, *names):
    expected = get_expected_settings(*names)
    assert {name: settings.get(name) for name in expected} == expected, names


def test_the_table_of_options_is_complete():
    assert {name for group in TRAINING_GROUPS for name in group.declared()} == OPTIONS.keys() | DEPENDENT_OPTIONS


def test_every_pair_of_options_combines_in_a_cold_run(single_option_models, monkeypatch):
    monkeypatch.chdir(single_option_models[0])
    monkeypatch.setattr(prose, "detect_prose_languages", functools.cache(prose.detect_prose_languages))
    for pair in PAIRS:
        request = Request.of("a.csv", BASE_OPTIONS | {name: OPTIONS[name] for name in pair})
        assert_settings(replace(request, cleaning=request.read().cleaning).options(request.settings), *pair)


def test_every_pair_of_options_combines_in_an_update(single_option_models, monkeypatch):
    directory, models = single_option_models
    monkeypatch.chdir(directory)
    for pair in PAIRS:
        for earlier_name, given_name in (pair, pair[::-1]):
            model = models[earlier_name]
            earlier = EarlierModel.from_manifest(Path("m"), model.record, model.recipe)
            request = resolve_options(Request.of("a.csv", {given_name: OPTIONS[given_name]}), earlier, is_update=True)
            assert_settings(request.options(request.settings), earlier_name, given_name)


@pytest.mark.parametrize("first", CLEANING_OPTIONS)
def test_a_pair_of_cleaning_options_gives_one_corpus_cold_and_with_update(single_option_models, monkeypatch, first):
    directory, models = single_option_models
    output = Path("m").resolve()
    monkeypatch.chdir(directory)
    for second in CLEANING_OPTIONS[CLEANING_OPTIONS.index(first) + 1 :]:
        cold = lda_cli.train("a.csv", **BASE_OPTIONS | {first: OPTIONS[first], second: OPTIONS[second]})
        assert_settings(cold.manifest["settings"], first, second)
        assert {"the", "of"}.isdisjoint(cold.vocabulary)
        models[first].save(output)
        updated = lda_cli.train("a.csv", output=output, update=True, **{second: OPTIONS[second]})
        assert updated.record.corpus.digest == cold.record.corpus.digest, second


@pytest.mark.parametrize("name", OPTIONS)
def test_an_option_changes_only_its_own_setting(single_option_models, monkeypatch, name):
    directory, models = single_option_models
    monkeypatch.chdir(directory)
    assert_settings(models[name].manifest["settings"], name)


@pytest.fixture
def model_with_every_option(corpus):
    options = {name: value for name, value in OPTIONS.items() if name != "alpha"}
    lda("train", corpus, *format_options(options).split(), "-o", "m")
    return manifest("m")


def test_update_without_options_leaves_an_unchanged_model_alone(model_with_every_option):
    message = lda("train", "a.csv", "--update", "-o", "m").stderr
    assert "up to date" in message and "--text-column body" in message and "--chunk 30" in message


def test_update_without_options_keeps_every_setting(model_with_every_option):
    write("a.csv", Path("a.csv").read_text().replace("nation", "country"))
    lda("train", "a.csv", "--update", "-o", "m")
    assert manifest("m")["parent"]["checksum"] == model_with_every_option["checksum"]
    assert all(manifest("m")[key] == model_with_every_option[key] for key in ("settings", "requested", "guided"))


def test_every_option_can_be_switched_off(model_with_every_option):
    off = {name: False if value is True else OFF for name, value in OPTIONS.items()} | BASE_OPTIONS
    lda("train", "a.csv", *format_options(off).split(), "--update", "-o", "m")
    lda_cli.train("a.csv", **BASE_OPTIONS, tokenize=False, id_column="none", output="expected")
    lda("train", "a.csv", "--update", "-o", "m")
    assert manifest("m")["corpus"] == manifest("expected")["corpus"]
    planned = dict.fromkeys(("burn_in", "samples"))
    assert manifest("m")["settings"] | planned == manifest("expected")["settings"] | planned


def test_a_config_can_switch_options_off(model_with_every_option):
    config = write("off.yaml", "chunk: none\nmetadata: None\nphrases: false\ndrop_words: []\nstopwords: [none]")
    settings = lda_json("train", "a.csv", "-c", config, "--update", "-o", "m")["settings"]
    assert (settings["phrases"], settings["drop_words"], settings["stopwords"]) == (False, [], [])
    assert "chunk" not in settings and "metadata" not in settings and settings["stem"] == "en"


@pytest.mark.parametrize(
    ("stop_lists", "removed"),
    [
        (["stop.txt"], {"the", "states"}),
        (["none"], set()),
        (["none", "stop.txt"], {"states"}),
        (["fr"], {"on"}),
        ([], {"the"}),
    ],
)
def test_a_stop_file_adds_to_the_language_and_a_language_replaces_it(corpus, stop_lists, removed):
    lda_cli.train(corpus, **BASE_OPTIONS, output="updated")
    for output in ("cold", "updated"):
        model = lda_cli.train(corpus, **BASE_OPTIONS, stopwords=stop_lists, output=output, update=True)
        assert {"the", "states", *removed} - set(model.vocabulary) == removed


@pytest.mark.parametrize(
    ("stop_lists", "removed"),
    [(["en"], {"the", "states"}), (["fr"], {"states"}), (["none", "en"], {"the"}), ([], {"the"}), (["none"], set())],
)
def test_an_update_keeps_the_stop_file_until_that_is_switched_off(corpus, stop_lists, removed):
    lda_cli.train(corpus, **BASE_OPTIONS, stopwords="stop.txt", output="m")
    model = lda_cli.train(corpus, stopwords=stop_lists, output="m", update=True)
    assert {"the", "states"} - set(model.vocabulary) == removed


def test_another_bag_of_words_file_is_read_with_its_own_vocabulary():
    lda("train", write("a.ldac", "2 0:3 1:1\n"), "-k", 1, "--vocabulary", write("v.txt", "a\nb"), "-o", "m")
    write("b.ldac.vocab", "b\na")
    assert lda_cli.train(write("b.ldac", "2 0:3 1:1\n"), output="m", update=True).vocabulary == ["b", "a"]


def test_a_switched_off_default_stays_off_in_updates_and_in_the_config(corpus):
    cleaning = "--stopwords", "none", "--min-df", "none", "--drop-words", "none,"
    lda("train", corpus, "-k", 2, "-n", 2, *cleaning, "-o", "m")
    lda("train", "-c", "m/config.yaml", "-o", "repeated")
    assert results("repeated") == results("m") and "none" not in lda_cli.load("m").vocabulary
    assert "up to date" in lda("train", corpus, *cleaning, "--update", "-o", "m").stderr
    lda("train", corpus, "--update", "--seed", 1, "-o", "m")
    assert manifest("m")["corpus"] == manifest("repeated")["corpus"]


def test_changing_the_tokenizer_chooses_the_defaults_again(corpus):
    default = lda_cli.train(corpus, **BASE_OPTIONS, output="m")
    assert "the" in lda_cli.train(corpus, output="m", update=True, tokenize=False).vocabulary
    assert lda_cli.train(corpus, output="m", update=True, tokenize=True).vocabulary == default.vocabulary


def test_another_model_type_inherits_only_the_options_that_it_takes(corpus):
    lda_cli.train(corpus, **BASE_OPTIONS, alpha=0.5, stem="en", output="m")
    lda_cli.train(corpus, model="plsa", tolerance=0.5, output="m", update=True)
    settings = lda_cli.train(corpus, seed=1, output="m", update=True).manifest["settings"]
    assert [settings.get(name) for name in ("model", "tolerance", "stem", "alpha")] == ["plsa", 0.5, "en", None]


def test_the_date_order_goes_with_the_covariates():
    frame = pd.DataFrame({"text": subjects(40, range(2)).splitlines(), "date": ["01/02/2020", "03/04/2020"] * 20})
    lda_cli.train(frame, **BASE_OPTIONS, covariates="date:month", date_order="dmy", output="m")
    assert lda_cli.train(frame[2:], output="m", update=True).manifest["settings"]["date_order"] == "dmy"
    assert "date_order" not in lda_cli.train(frame, covariates="none", output="m", update=True).manifest["settings"]


def test_options_of_a_file_format_are_inherited_only_by_that_format():
    write("a.svm", "0 1:3 2:1\n0 2:2 3:2\n")
    lda("train", "a.svm", "-k", 2, "-n", 2, "--vocabulary", write("v.txt", "a\nb\nc"), "--first-id", 1, "-o", "m")
    assert lda_cli.train(write("b.svm", "0 1:3 3:1\n"), output="m", update=True).vocabulary[0] == "a"
    assert lda_cli.train(write("c.txt", "b c\n"), output="m", update=True).vocabulary == ["b", "c"]


def test_update_keeps_the_model_type_that_select_chose():
    corpus = write("a.txt", subjects(60, range(2), per_document=1))
    lda("select", corpus, "-k", 2, "--model", "mixture", "-n", 5, "-o", "m")
    assert lda_json("train", corpus, "--update", "-o", "m")["up_to_date"]


def test_a_missing_text_column_stops_the_update_and_names_the_model(corpus):
    lda_cli.train(corpus, **BASE_OPTIONS, text_column="body", output="m")
    before = results("m")
    pd.read_csv(corpus).drop(columns="body").to_csv(corpus, index=False)
    assert "--text-column body was taken from m" in lda("train", corpus, "--update", "-q", "-o", "m", code=3).stderr
    assert results("m") == before


def test_a_stop_file_that_is_gone_is_replaced_by_the_stored_words(corpus):
    lda_cli.train(corpus, **BASE_OPTIONS, stopwords="stop.txt", drop_words="congress", output="m")
    Path("stop.txt").unlink()
    vocabulary = lda_cli.train(corpus, drop_words="none", output="m", update=True).vocabulary
    assert "congress" in vocabulary and {"states", "the"}.isdisjoint(vocabulary)


def test_update_inherits_from_a_model_whose_topics_are_damaged(corpus):
    lda_cli.train(corpus, **BASE_OPTIONS, text_column="body", output="m")
    shutil.copy("m/trace.tsv", "m/state.topics.npz")
    assert lda_cli.train(corpus, output="m", update=True).manifest["settings"]["text_column"] == "body"
