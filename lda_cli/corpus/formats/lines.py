"""Formats with a document's words on each line: plain lines, MALLET's and GibbsLDA++'s."""

import re
from collections.abc import Iterator

from lda_cli.corpus.chunks import IdColumn, Labels, Text
from lda_cli.corpus.formats.recognise import recognise
from lda_cli.corpus.formats.token_lists import is_token_list, unlisted
from lda_cli.corpus.source import Source
from lda_cli.settings import Reading

MALLET_LINE = re.compile(r"\s*(\S*)\s*(\S*)(.*)")


def read_lines(source: Source, reading: Reading, usual: Reading) -> Iterator[Text]:
    def refuse(name: str) -> Exception:
        advice = f"Pass --input-format {name}, or --input-format lines if these really are words."
        return source.error(f"this looks like the {name} format, not one document a line. {advice}", 1)

    declared = None
    documents = 0
    holds_lists = False
    for first, text in source.chunks():
        if first == 1 and not reading.input_format:
            if text.startswith("#doc source pos typeindex"):
                raise source.error("this is a MALLET state, not a corpus. --init-from reads it.", 1)
            if other := recognise(text):
                raise refuse(other)
            declared = re.match(r"[ \t]*([0-9]{1,10})[ \t]*\n", text)
            holds_lists = all(is_token_list(line) for line in text.split("\n", 200)[:-1] if line.strip())
        documents += text.count("\n")
        if holds_lists:
            yield Text.of(list(map(unlisted, text[:-1].split("\n"))), Labels())
        else:
            yield Text(text, Labels())
    if declared and 1 < int(declared[1]) == documents - 1:
        raise refuse("gibbslda")


def read_gibbslda(source: Source, reading: Reading, usual: Reading) -> Iterator[Text]:
    declared = left = 0
    for first, text in source.chunks():
        if first == 1:
            count, _, rest = text.lstrip().partition("\n")
            if not re.fullmatch(r"[0-9]{1,10}\s*", count):
                raise source.error("GibbsLDA++ files start with the number of documents.", 1)
            first = first + text.count("\n") - rest.count("\n")
            text = rest
            declared = left = int(count)
        *lines, extra = text.split("\n", left)
        if extra.strip():
            raise source.error(f"the first line declares {declared:,} documents, but there are more.", first + left)
        left -= len(lines)
        yield Text.of(lines, Labels())
    if left:
        raise source.error(f"declares {declared:,} documents, but {declared - left:,} follow.", 1)


def read_mallet(source: Source, reading: Reading, usual: Reading) -> Iterator[Text]:
    for first, text in source.chunks():
        ids = []
        numbers = []
        labels = []
        documents = []
        for number, line in enumerate(text[:-1].split("\n"), first):
            if line.strip():
                # Two tabs are taken at their word, so an empty label does not eat the first token.
                fields = line.split("\t", 2) if re.match(r"\S+\t[^\t]*\t", line) else MALLET_LINE.findall(line)[0]
                if fields[0].rstrip(",").count(",") > 1 and "\t" not in line:
                    raise source.error("MALLET lines put spaces or tabs, not commas, after the id and label.", number)
                ids.append(fields[0].strip().removesuffix(","))
                numbers.append(number)
                labels.append(fields[1].strip().removesuffix(","))
                documents.append(fields[2])
        yield Text.of(documents, Labels(ids, {"label": labels}), IdColumn("id", numbers))
