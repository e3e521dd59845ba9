"""Every command as a whole process, and every Python call, on a CSV with the columns text and --by."""

import argparse
import pickle
from pathlib import Path

import pandas
from common import LDA, row, run, scratch, timed

import lda_cli

COMMANDS = """
train CORPUS -k K -o model
train CORPUS -k K -o model --update
train CORPUS -k K -o warm --init-from model
train CORPUS -o other --label-column BY
train CORPUS -k K -o other --covariates BY
train CORPUS -k K -o other --model mixture
train CORPUS -k K -o other --model plsa
select CORPUS -k K
topics model
topics model --rank frex --intervals
documents model
name model 0 first
report model --by BY --on BY
trends model --by BY
effects model --on BY
infer model CORPUS -o theta.tsv
assign model CORPUS -o out.csv
assign model CORPUS -o out.parquet
assign model CORPUS -o out.xlsx
assign model out.xlsx -o out.csv
evaluate model CORPUS
compare model warm
prepare CORPUS --tokenize --stopwords en -o clean.tsv
prepare CORPUS --tokenize --stopwords en -o clean.ldac
export model --to csv -o tables
export model --to parquet -o tables
export model --to ldavis -o ldavis.json
export model --to mallet-state -o state.gz
train CORPUS --init-from state.gz -n 0 -o imported
generate --from model -o drawn
"""


def time_calls(options, folder):
    frame = pandas.read_csv(options.corpus)
    seconds, model = timed(lambda: lda_cli.train(frame, options.k))
    row("train", f"{seconds:.2f}")
    calls = {
        "infer": lambda: model.infer(frame),
        "infer, one text": lambda: model.infer(frame.text[:1]),
        "assign": lambda: model.assign(frame),
        "evaluate": lambda: model.evaluate(frame),
        "trends": lambda: model.trends(options.by),
        "effects": lambda: model.effects(options.by),
        "compare": lambda: model.compare(model),
        "to_frame": lambda: model.to_frame("theta"),
        "top_words": model.top_words,
        "save": lambda: model.save(folder / "saved"),
        "load": lambda: lda_cli.load(folder / "saved"),
        "pickle": lambda: pickle.loads(pickle.dumps(model)),
    }
    for name, call in calls.items():
        row(name, f"{timed(call)[0]:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--by", required=True, help="a column of a few groups")
    parser.add_argument("-k", type=int, default=20)
    options = parser.parse_args()
    filled = {"CORPUS": options.corpus.resolve(), "K": options.k, "BY": options.by}
    with scratch() as folder:
        row("command", "seconds", "MB")
        for command in COMMANDS.strip().splitlines():
            cost = run(LDA, *(filled.get(word, word) for word in command.split()), cwd=folder)
            row(command, f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}")
        row("call", "seconds")
        time_calls(options, folder)


if __name__ == "__main__":
    main()
