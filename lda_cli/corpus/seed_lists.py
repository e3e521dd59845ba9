"""--seed-words, as the user gave them."""

import re
from pathlib import Path
from typing import NamedTuple

from lda_cli.corpus.ledger import Ledger
from lda_cli.corpus.source import Source
from lda_cli.errors import UsageError
from lda_cli.settings import Settings
from lda_cli.settings.limits import MAX_GUIDED, MAX_NAME_CHARACTERS, MAX_SEED_WORDS
lazy from lda_cli.corpus import yaml_nodes

UNQUOTED = re.compile(r"""[^#"']*[,\[]\s*([#*])\w""")  # YAML would take the rest of the line for a comment


class SeedList(NamedTuple):
    name: str
    seeds: list[str]
    where: str  # for messages


def _in_file(path: Path, ledger: Ledger | None) -> list[tuple[str, list[str], str]]:
    if not path.is_file():
        raise UsageError(f"--seed-words '{path}' is not a file.")
    for number, line in Source(path).lines():
        if found := UNQUOTED.match(line):
            raise UsageError(f"{path}, line {number}: YAML needs quotes around a seed that starts with {found[1]}.")
    return yaml_nodes.lists_in(yaml_nodes.parse(path, ledger), str(path))


def read_seed_lists(settings: Settings, ledger: Ledger | None = None) -> list[SeedList]:
    given = settings.seed_words or ()
    if isinstance(given, Path):
        entries = _in_file(given, ledger)
    else:
        entries = [(name, list(texts), "--seed-words") for name, texts in given]
    lists: dict[str, SeedList] = {}
    n_seeds = 0
    for typed_name, texts, where in entries:
        name = " ".join(typed_name.split())
        seeds = [" ".join(seed.split()) for text in texts for seed in re.split("[,;，、]", text) if seed.strip()]
        n_seeds += len(seeds)
        if not 0 < len(name) <= MAX_NAME_CHARACTERS:
            raise UsageError(f"{where}: a topic's name must have 1 to {MAX_NAME_CHARACTERS} characters.")
        if name.casefold() in lists:
            raise UsageError(f"{where}: the name '{name}' is repeated. Put all its seeds in one list.")
        if not seeds:
            raise UsageError(f"{where}: '{name}' has no seeds.")
        if len(lists) == MAX_GUIDED or n_seeds > MAX_SEED_WORDS:
            raise UsageError(f"{where}: more than the limit of {MAX_GUIDED:,} topics or {MAX_SEED_WORDS:,} seeds.")
        lists[name.casefold()] = SeedList(name, list(dict.fromkeys(seeds)), where)
    if given and not lists:
        raise UsageError(f"{given}: it lists no topics.")
    return list(lists.values())
