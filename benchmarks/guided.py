"""Seed words, labels and covariates beside the peers. We time our whole command, and a peer's fit alone.

    guided.py seeds CORPUS LABELS SEEDS.yaml...    how often a document's largest seeded topic is its label
    guided.py spread CORPUS LABELS SEEDS.yaml...   the range of that accuracy by row order and by --seed
    guided.py labels CORPUS LABELS                 the same for every eighth document, which is held out
    guided.py covariates TABLE.csv FACTOR...       sweeps a second, and perplexity of every tenth document, held out
    guided.py assign TABLE.csv                     rows a second, beside `lda infer`

CORPUS has tokens, a document a line, and LABELS a label for each. A blank one is not scored.
"""

import argparse
import itertools
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from common import LDA, best_of, perplexity, row, run, run_ours, scratch, timed
from xopen import xopen
lazy import tomotopy
lazy import topica

PEER_SWEEPS = 200


def lines(path):
    with xopen(path, encoding="utf-8") as file:
        return file.read().split("\n")[:-1]


def labelled_texts(options):
    frame = pd.DataFrame({"text": lines(options.corpus), "label": lines(options.labels)})
    return frame[frame.text != ""].reset_index(drop=True)


def accuracy(theta, names, labels):
    chosen = np.array(names)[np.asarray(theta)[:, : len(names)].argmax(1)]
    return f"{(chosen == labels)[labels.isin(names)].mean():.3f}"


def seeds(options, folder):
    frame = labelled_texts(options)
    frame.to_csv(folder / "corpus.csv", index=False)
    texts = list(map(str.split, frame.text))
    known = {word for text in texts for word in text}
    row("seeds", "tool", "seconds", "accuracy", "by infer")
    for path in options.seeds:
        lists = {
            name: [word for word in words if word in known] for name, words in yaml.safe_load(path.read_text()).items()
        }
        names = list(lists)
        more = []
        for tool in ("lda", "lda, ten times the sweeps"):
            cost, _, model = run_ours(folder / "corpus.csv", folder, "--seed-words", path, "-j", options.threads, *more)
            scores = (accuracy(theta, names, frame.label) for theta in (model.theta, model.infer(texts)))
            row(path.name, tool, f"{cost.seconds:.1f}", *scores)
            more = ["-n", 10 * model.record.iterations]
        peers = {
            "topica keyATM": topica.KeyATM(lists, num_topics=model.n_topics, num_threads=options.threads),
            "topica SeededLDA": topica.SeededLDA(
                lists, residual=model.n_topics - len(names), num_threads=options.threads
            ),
        }
        for tool, peer in peers.items():
            seconds, _ = timed(lambda peer=peer: peer.fit(texts, iters=PEER_SWEEPS, progress=False))
            row(path.name, tool, f"{seconds:.1f}", accuracy(peer.doc_topic, names, frame.label), "")


def spread(options, folder):
    frame = labelled_texts(options)
    programs = {"lda": LDA} | ({"other release": options.against} if options.against else {})
    row("seeds", "tool", "varied", "mean accuracy", "lowest", "highest", "seconds")
    for path, tool, varied in itertools.product(options.seeds, programs, ("row order", "seed")):
        scores = []
        seconds = []
        for repeat in range(options.repeats):
            order, seed = (repeat, 0) if varied == "row order" else (0, repeat)
            shuffled = frame.sample(frac=1, random_state=order)
            shuffled.to_csv(folder / "corpus.csv", index=False)
            chosen = "--seed-words", path, "--seed", seed, "-j", options.threads
            cost, _, model = run_ours(folder / "corpus.csv", folder, *chosen, program=programs[tool])
            scores.append(float(accuracy(model.theta, model.record.guided, shuffled.label)))
            seconds.append(cost.seconds)
        figures = (f"{figure(scores):.3f}" for figure in (np.mean, min, max))
        row(path.name, tool, varied, *figures, f"{np.mean(seconds):.1f}")


def plda(texts, given, held_out, n_free, threads):
    model = tomotopy.PLDAModel(latent_topics=n_free, seed=1)
    for words, label in zip(texts, given, strict=True):
        model.add_doc(words, labels=label)
    seconds, _ = timed(lambda: model.train(PEER_SWEEPS, workers=threads))
    theta, _ = model.infer([model.make_doc(words) for words in held_out], workers=threads)
    return seconds, theta, list(model.topic_label_dict)


def labeled_lda(texts, given, held_out, _, threads):
    model = topica.LabeledLDA(num_threads=threads)
    seconds, _ = timed(lambda: model.fit(texts, given, iters=PEER_SWEEPS, progress=False))
    return seconds, model.transform(held_out), list(model.labels)


def labels(options, folder):
    frame = labelled_texts(options)
    test = frame[frame.index % 8 == 0]
    held_out = list(map(str.split, test.text))
    row("labelled", "tool", "seconds", "held-out accuracy")
    for share in (1, 0.1):
        train = frame.drop(test.index)
        train["label"] = train.label.where(np.random.default_rng(0).random(len(train)) < share, "")
        train.to_csv(folder / "corpus.csv", index=False)
        cost, _, model = run_ours(folder / "corpus.csv", folder, "--label-column", "label", "-j", options.threads)
        names = model.record.guided
        row(share, "lda", f"{cost.seconds:.1f}", accuracy(model.infer(held_out), names, test.label))
        # A peer may do better without the unlabelled documents, so it gets both chances.
        for part, note in ((train, ""), (train[train.label != ""], ", labelled only"))[: 1 + (share < 1)]:
            given = [[label] if label else [] for label in part.label]
            for tool, fit in (("tomotopy PLDA", plda), ("topica Labeled LDA", labeled_lda)):
                texts = list(map(str.split, part.text))
                seconds, theta, found = fit(texts, given, held_out, model.n_topics - len(names), options.threads)
                row(share, tool + note, f"{seconds:.1f}", accuracy(theta, found, test.label))


def dmr_tomotopy(train, test, factor, options):
    model = tomotopy.DMRModel(k=options.topics, seed=1)
    for text, level in zip(train.text, train[factor], strict=True):
        model.add_doc(text.split(), metadata=level)
    model.train(0, workers=options.threads)
    seconds, _ = timed(lambda: model.train(options.sweeps, workers=options.threads))
    phi = np.array([model.get_topic_word_dist(topic) for topic in range(options.topics)]).T
    return (
        seconds,
        phi,
        list(model.used_vocabs),
        {level: np.exp(model.get_topic_prior(level, raw=True)) for level in test[factor].unique()},
    )


def dmr_topica(train, test, factor, options):
    levels = pd.get_dummies(train[factor], dtype=float).iloc[:, 1:]
    model = topica.DMR(options.topics, num_threads=options.threads, burn_in=options.sweeps // 5)
    packed = topica.Corpus.from_documents(list(map(str.split, train.text)))
    bare = {"num_samples": 1, "sample_interval": 1, "keep_theta_draws": False, "progress": False}
    seconds, _ = timed(lambda: model.fit(packed, levels.to_numpy(), iters=options.sweeps, **bare))
    weights = np.asarray(model.feature_effects)
    alpha = {level: np.exp(weights @ [1, *(levels.columns == level)]) for level in test[factor].unique()}
    return seconds, np.asarray(model.topic_word).T, list(model.vocabulary), alpha


def dmr_ours(train, test, factor, options, folder, *more):
    train.to_csv(folder / "corpus.csv", index=False)
    chosen = "-k", options.topics, "-j", options.threads, "--covariates", factor, *more
    cost, last, model = run_ours(folder / "corpus.csv", folder, *chosen)
    regression = model.topics.regression
    levels = regression.design.variables[0].levels
    alpha = regression.alpha(np.arange(len(levels), dtype=float)[:, None])
    return last["seconds"] if more else cost.seconds, model.phi, model.vocabulary, dict(zip(levels, alpha, strict=True))


def covariates(options, folder):
    """The peers' own priors are factors, so that is what all get."""
    frame = pd.read_csv(options.table, dtype=str).dropna(subset="text")
    test = frame[frame.index % 10 == 0]
    train = pd.concat([frame.drop(test.index)] * options.copies).drop(columns="id", errors="ignore")
    tokens = train.text.str.split().str.len().sum()
    row("factor", "tool", "seconds", "million tokens a second", "perplexity")
    for factor in options.factors:
        given = train, test, factor, options
        fits = {
            "lda, one chain": lambda given=given: dmr_ours(*given, folder, "--starts", 1, "-n", options.sweeps),
            "lda, the default command": lambda given=given: dmr_ours(*given, folder),
            "tomotopy DMR": lambda given=given: dmr_tomotopy(*given),
            "topica DMR": lambda given=given: dmr_topica(*given),
        }
        for tool, fit in fits.items():
            seconds, phi, words, alpha = fit()
            groups = [(level, list(map(str.split, part.text))) for level, part in test.groupby(factor)]
            logs = [np.log(perplexity(phi, np.asarray(alpha[level]), words, texts)) for level, texts in groups]
            score = np.exp(np.average(logs, weights=[sum(map(len, texts)) for _, texts in groups]))
            rate = "" if "default" in tool else f"{tokens * options.sweeps / seconds / 1e6:.1f}"
            row(factor, tool, f"{seconds:.1f}", rate, f"{score:.1f}")


def assign(options, folder):
    frame = pd.concat([pd.read_csv(options.table)] * options.copies).drop(columns="id", errors="ignore")
    frame.to_csv(folder / "in.csv", index=False)
    frame.to_json(folder / "in.jsonl", orient="records", lines=True)
    frame.to_parquet(folder / "in.parquet")
    frame[:50_000].to_excel(folder / "in.xlsx", index=False)
    run(LDA, "train", options.table, "-k", options.topics, "-o", folder / "model")
    row("from", "to", "rows", "infer: seconds", "assign: seconds", "rate", "assign: MB")
    for source, target in (*((name, name) for name in ("csv", "jsonl", "parquet", "xlsx")), ("csv", "xlsx")):
        given = folder / "model", folder / f"in.{source}", "-j", options.threads, "-o"
        infer = best_of(2, LDA, "infer", *given, folder / f"theta.{target.replace('xlsx', 'csv')}")
        ours = best_of(2, LDA, "assign", *given, folder / f"out.{target}")
        figures = (
            f"{infer.seconds:.2f}",
            f"{ours.seconds:.2f}",
            f"{infer.seconds / ours.seconds:.2f}",
            f"{ours.megabytes:.0f}",
        )
        row(source, target, min(len(frame), 50_000) if source == "xlsx" else len(frame), *figures)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    jobs = parser.add_subparsers(required=True)
    inputs = {seeds: "corpus labels seeds", labels: "corpus labels", covariates: "table factors", assign: "table"}
    inputs[spread] = inputs[seeds]
    for job, names in inputs.items():
        command = jobs.add_parser(job.__name__)
        command.set_defaults(job=job)
        for name in names.split():
            command.add_argument(
                name, type=str if name == "factors" else Path, nargs="+" if name in ("seeds", "factors") else None
            )
        command.add_argument("--threads", type=int, default=2)
        command.add_argument("-k", "--topics", type=int, default=20)
        command.add_argument("--sweeps", type=int, default=500)
        command.add_argument("--copies", type=int, default=1, help="of the table, to make a larger one")
        command.add_argument("--repeats", type=int, default=5, help="row orders, and seeds, for spread")
        command.add_argument("--against", type=Path, help="another release's lda, for spread")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    with scratch() as folder:
        options.job(options, folder)


if __name__ == "__main__":
    main()
