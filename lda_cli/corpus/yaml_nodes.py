"""YAML as a tree of text, in which every value knows its line."""

from pathlib import Path
from typing import Any

import yaml

from lda_cli.corpus.ledger import Ledger
from lda_cli.corpus.source import Source
from lda_cli.errors import InputError, UsageError


def parse(path: Path, ledger: Ledger | None = None) -> yaml.Node | None:
    try:
        # BaseLoader keeps every value as text, so `no` stays Norwegian.
        node: yaml.Node | None = yaml.compose(Source(path, ledger=ledger).text(), yaml.BaseLoader)
    except InputError as error:
        raise UsageError(str(error)) from None
    except yaml.MarkedYAMLError as error:
        line = (error.problem_mark or error.context_mark).line + 1  # type: ignore[union-attr]
        raise UsageError(f"{path}, line {line}: not valid YAML ({error.problem}).") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise UsageError(f"{path}: not valid YAML ({str(error).splitlines()[0]}).") from None
    return node


def lists_in(node: yaml.Node | None, file: str) -> list[tuple[str, list[str], str]]:
    """The entries of `name: [text, ...]`, each with its file and line."""
    entries = []
    pairs: list[tuple[Any, Any]] = node.value if isinstance(node, yaml.MappingNode) else [(node, None)]
    for key, value in pairs:
        where = f"{file}, line {key.start_mark.line + 1 if key else 1}"
        items = value.value if isinstance(value, yaml.SequenceNode) else [value]
        if not all(isinstance(item, yaml.ScalarNode) for item in (key, *items)):
            raise UsageError(f"{where}: expected lines such as 'name: [word, two words, prefix*]'.")
        entries.append((key.value, [item.value for item in items], where))
    return entries
