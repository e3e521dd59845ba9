"""Joining and cleaning corpora, and writing the result in another format."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from lda_cli.corpus.corpus import Corpus
from lda_cli.corpus.formats.names import NEED_VOCABULARY, format_of
from lda_cli.corpus.ledger import Ledger
from lda_cli.corpus.loading import Inherited, load
from lda_cli.corpus.writers import KEEP_IDS, WRITERS
from lda_cli.errors import UsageError
from lda_cli.runtime.progress import log
from lda_cli.settings import Cleaning, Reading
from lda_cli.store import files
from lda_cli.store.transaction import Transaction
lazy from lda_cli.store.sheets.hidden import warn_of_omitted_columns


def prepare(
    sources: Sequence[Path], reading: Reading, cleaning: Cleaning, output: Path, target: str | None, inputs: list[Path]
) -> Corpus:
    """`target` is the format, if the name of `output` is not to say it. `inputs` must not be written over."""
    files.refuse_other_formats(output, ".tsv", ".csv", ".jsonl", ".ndjson", ".json")
    target = target or format_of(output)
    if target not in WRITERS:
        raise UsageError(f"{output} is a folder. Name a file to write.")
    if target in NEED_VOCABULARY and str(output) == "-":
        raise UsageError(f"--to {target} writes a vocabulary file too, so -o must name a file.")
    with contextlib.ExitStack() as stack:
        transaction = stack.enter_context(Transaction())
        file = stack.enter_context(files.output(output, inputs, transaction=transaction))
        ledger = Ledger()
        corpus = load(sources, reading, cleaning, ledger, Inherited(), []).corpus
        ledger.confirm()
        labels = corpus.labels
        hidden_columns = [column for column in labels.metadata if column in labels.hidden_columns]
        labels.metadata = {column: cells for column, cells in labels.metadata.items() if column not in hidden_columns}
        if hidden_columns and target in KEEP_IDS:
            warn_of_omitted_columns(hidden_columns, "Unhide them to keep them.")
        file.writelines(WRITERS[target](corpus))
        if target in NEED_VOCABULARY:
            vocabulary = stack.enter_context(files.output(Path(f"{output}.vocab"), inputs, transaction=transaction))
            vocabulary.write("".join(word + "\n" for word in corpus.vocabulary).encode())
    if (corpus.labels.ids or corpus.labels.metadata) and target not in KEEP_IDS:
        log.info(f"The {target} format cannot hold ids or metadata; csv, tsv and jsonl can.")
    return corpus
