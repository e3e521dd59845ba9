"""Reading raw CSV beside scikit-learn's CountVectorizer, and how the time grows on ten times the input."""

import argparse
import csv
from pathlib import Path

from common import row, scratch, timed
from sklearn.feature_extraction.text import CountVectorizer

from lda_cli.run.request import Request

# Each repeated along one line, where a pattern that searched on from every start would take quadratic time.
AWKWARD = ("<a ", "<a href='x ", "<!-- ", "<script> ", "<a", "a.", "a@", "&amp", "a- ", "a'", "http:/", "猫")


def texts_of(path):
    csv.field_size_limit(1 << 28)
    with path.open(encoding="utf-8", newline="") as file:
        yield from (record["text"] for record in csv.DictReader(file))


def enlarged(texts, megabytes, path):
    """The same texts again and again, and every tenth with a link of its own."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text"])
        written = number = 0
        while written < megabytes * 1e6:
            text = texts[number % len(texts)]
            written += writer.writerow([number, f"{text} https://example.org/{number}" if number % 10 == 0 else text])
            number += 1
    return path


def read(path, **options):
    return min(timed(Request.of(path, options).read)[0] for _ in range(2))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path, help="CSV with a column called text")
    options = parser.parse_args()
    with scratch() as folder:
        row("corpus", "MB", "tokenizing alone", "no options", "CountVectorizer", "ratios")
        for table in options.tables:
            texts = list(texts_of(table))
            for megabytes in (10, 100):
                path = enlarged(texts, megabytes, folder / "raw.csv")
                ours = read(path, tokenize=True, stopwords="none", min_df="none"), read(path)
                peer = timed(lambda path=path: CountVectorizer().fit_transform(texts_of(path)))[0]
                ratios = ", ".join(f"{peer / seconds:.1f}" for seconds in ours)
                row(table.name, megabytes, *(f"{seconds:.2f}" for seconds in (*ours, peer)), ratios)
        row("one line of", "0.3 million characters", "3 million", "ratio")
        for piece in AWKWARD:
            times = []
            for size in (300_000, 3_000_000):
                (folder / "line.txt").write_text("word " + piece * (size // len(piece)), "utf-8")
                times.append(read(folder / "line.txt", tokenize=True, stopwords="none", min_df="none"))
            row(piece, *(f"{seconds:.3f}" for seconds in times), f"{times[1] / times[0]:.1f}")


if __name__ == "__main__":
    main()
